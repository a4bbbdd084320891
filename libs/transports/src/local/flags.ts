// What each runtime is given when belay starts itself.

/** Left alone, V8 answers a burst of tokens by growing its young generation by tens of megabytes. */
const V8_FLAG = '--max-semi-space-size=2';

export const NODE_FLAGS: readonly string[] = [V8_FLAG];
export const DENO_FLAGS: readonly string[] = [
  ...['run', '--allow-all', '--no-config', '--no-lock', '--quiet'],
  // Deno takes V8's flags only as it starts. Moving a file needs the collector, and the last two flags make up for the
  // room that Deno starts out with.
  `--v8-flags=${V8_FLAG},--expose-gc,--optimize-for-size,--heap-growing-percent=20`,
];
