// What a fuzzer is aimed at.
import type { Mangler } from './mangler.ts';

/** Tries one input. It throws if the code broke a promise, and otherwise says in a word how the input fared. */
export type Attempt = (mangler: Mangler) => string | Promise<string>;

/** Sets up once, in an empty folder. */
export type Target = (scratch: string) => Attempt | Promise<Attempt>;
