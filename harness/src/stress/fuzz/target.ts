// The interface that each file in `targets/` implements.
import type { Mangler } from './mangler.ts';

/** Tries one input. Throws if the code under test misbehaved, and otherwise returns a label for the outcome. */
export type Attempt = (mangler: Mangler) => string | Promise<string>;

/** Does the set-up that all attempts share, in an empty temporary folder. */
export type Target = (scratch: string) => Attempt | Promise<Attempt>;
