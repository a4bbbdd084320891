// Each byte of a file leaves several of garbage in buffers outside V8's heap, which V8 lets pile up by the hundred MiB.
// Its flags are not set at start-up, since code that is cached for a quick start is good only for the flags it had.

/** Longer than a buffer is in use: one that outlives two collections is not looked at again for a long time. */
const EVERY_BYTES = 4 * 1024 * 1024;
/** The buffers count towards the heap's limit, and with the usual room they set off twenty full collections a second. */
const ROOM_PERCENT = 250;
const REST_MS = 2_000;

type Collect = (options: { readonly type: 'minor' }) => void;

/** For a loop that moves a file. Collecting the young generation takes under a millisecond. */
export class Garbage {
  #bytes = 0;
  #collect: Collect | undefined;
  #rest: NodeJS.Timeout | undefined;

  moved(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes < EVERY_BYTES) return;
    this.#bytes = 0;
    this.#collect ??= collector();
    this.#collect({ type: 'minor' });
    setFlag(`--heap-growing-percent=${ROOM_PERCENT}`);
    clearTimeout(this.#rest);
    this.#rest = setTimeout(setFlag, REST_MS, '--heap-growing-percent=0').unref();
  }
}

function collector(): Collect {
  // V8 would answer so many collections by doubling the young generation.
  setFlag('--semi-space-growth-factor=1');
  // On Deno a new context's collector always does the whole heap, so the processes that belay starts are given their own.
  if (globalThis.gc) return globalThis.gc;
  setFlag('--expose-gc');
  return process.getBuiltinModule('node:vm').runInNewContext('globalThis.gc ?? (() => {})');
}

/** It does nothing on Deno. Every command loads this file, and few of them move a large one. */
function setFlag(flag: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}
