// What each runtime is given when belay starts itself.

/** Left alone, V8 answers a burst of tokens by growing its young generation by tens of megabytes. */
const V8_FLAG = '--max-semi-space-size=2';

export const NODE_FLAGS: readonly string[] = [V8_FLAG];
export const DENO_FLAGS: readonly string[] = [
  ...['run', '--allow-all', '--no-config', '--no-lock', '--quiet'],
  // Moving a file needs the process's own collector, which Deno cannot be given later.
  `--v8-flags=${V8_FLAG},--expose-gc`,
];
