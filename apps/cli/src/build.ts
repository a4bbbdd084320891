// Which build this is. The bundler fills it in, and run from source it is older than any bundle.
import type { Build } from '@belay/wire';

declare const BELAY_BUILD: Build | undefined;

export const BUILD: Build = typeof BELAY_BUILD === 'undefined' ? { version: '0.0.0', time: 0 } : BELAY_BUILD;
