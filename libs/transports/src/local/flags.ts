// What each runtime is given when belay starts itself.

/** Left alone, V8 answers a burst of work by growing each generation of its heap by tens of megabytes. */
export const NODE_FLAGS: readonly string[] = ['--max-semi-space-size=2', '--heap-growing-percent=20'];

export const DENO_FLAGS: readonly string[] = [
  ...['run', '--allow-all', '--no-config', '--no-lock', '--quiet'],
  // Deno takes V8's flags only as it starts. Moving a file needs the collector, and Deno begins larger than Node.
  `--v8-flags=${NODE_FLAGS.join()},--expose-gc,--optimize-for-size`,
];
