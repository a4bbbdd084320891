// Every V8 flag that belay uses, to keep the heap small. By default a busy process holds hundreds of MiB of garbage.
// The processes that belay starts get their flags on the command line. A process that the user starts, such as a
// window, can only set flags while it runs, which Deno ignores. It does so late, because the code cache cannot be saved
// once a flag has changed.

/** How far the heap may grow between two full collections. */
const heapGrowth = (percent: number): string => `--heap-growing-percent=${percent}`;
const TIGHT_HEAP_GROWTH = heapGrowth(20);
/** A transfer's buffers count towards the heap's limit, so less room causes twenty full collections a second. */
const TRANSFER_HEAP_GROWTH = heapGrowth(250);
const V8_DEFAULT_HEAP_GROWTH = heapGrowth(0);

/** More than a buffer's lifetime. A buffer that survives two minor collections stays until the next full one. */
const COLLECT_EVERY_BYTES = 4 * 1024 * 1024;
const TRANSFER_OVER_AFTER_MS = 2_000;

/** The arguments that go before the script when belay starts itself on Node. */
export const NODE_FLAGS: readonly string[] = ['--max-semi-space-size=2', TIGHT_HEAP_GROWTH];

/** The same for Deno, which starts with a larger heap than Node and cannot expose the collector later. */
export const DENO_FLAGS: readonly string[] = [
  ...['run', '--allow-all', '--no-config', '--no-lock', '--quiet'],
  `--v8-flags=${NODE_FLAGS.join()},--expose-gc,--optimize-for-size`,
];

/** Holds the young generation at its present size. It would otherwise keep doubling, up to 128 MiB. */
export function reduceMemory(): void {
  setFlag('--semi-space-growth-factor=1');
}

type Collect = (options: { readonly type: 'minor' }) => void;

/** Frees a file transfer's buffers as it goes, with minor collections that each take under 1 ms. */
export class BufferCollector {
  #bytes = 0;
  #collect: Collect | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  moved(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes < COLLECT_EVERY_BYTES) return;
    this.#bytes = 0;
    this.#collect ??= exposeCollector();
    this.#collect({ type: 'minor' });
    setFlag(TRANSFER_HEAP_GROWTH);
    clearTimeout(this.#idleTimer);
    const growthAtStart = process.execArgv.includes(TIGHT_HEAP_GROWTH) ? TIGHT_HEAP_GROWTH : V8_DEFAULT_HEAP_GROWTH;
    this.#idleTimer = setTimeout(setFlag, TRANSFER_OVER_AFTER_MS, growthAtStart).unref();
  }
}

function exposeCollector(): Collect {
  reduceMemory();
  // On Deno, a new context's `gc` always collects the whole heap, so the one from DENO_FLAGS is preferred.
  if (globalThis.gc) return globalThis.gc;
  setFlag('--expose-gc');
  return process.getBuiltinModule('node:vm').runInNewContext('globalThis.gc ?? (() => {})');
}

/** node:v8 is loaded only here, because every command imports this file and few of them set a flag. */
function setFlag(flag: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}
