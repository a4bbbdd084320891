// This build's version and time, which the bundler fills in. Run from source, belay is older than any bundle.
import type { Build } from '@belay/wire';

declare const BELAY_BUILD: Build | undefined;

export const BUILD: Build = typeof BELAY_BUILD === 'undefined' ? { version: '0.0.0', time: 0 } : BELAY_BUILD;
