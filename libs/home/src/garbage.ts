// Keeps garbage from piling up by the hundred MiB, as V8 lets it in a process that is busy for long or moves a file.
// Its flags are not set at start-up, since code that is cached for a quick start is good only for the flags it had.

/** Longer than a buffer is in use: one that outlives two collections is not looked at again for a long time. */
const EVERY_BYTES = 4 * 1024 * 1024;
/** The buffers count towards the heap's limit, and with the usual room they set off twenty full collections a second. */
const ROOM_PERCENT = 250;
const ROOM_FLAG = '--heap-growing-percent';
const REST_MS = 2_000;

type Collect = (options: { readonly type: 'minor' }) => void;

/** The young generation keeps the size that it has. It would double again and again, up to 128 MiB. */
export function stayCompact(): void {
  setFlag('--semi-space-growth-factor=1');
}

/** For a loop that moves a file, each byte of which leaves several in buffers. A collection takes under 1 ms. */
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
    setFlag(`${ROOM_FLAG}=${ROOM_PERCENT}`);
    clearTimeout(this.#rest);
    const usual = process.execArgv.find((flag) => flag.startsWith(ROOM_FLAG)) ?? `${ROOM_FLAG}=0`;
    this.#rest = setTimeout(setFlag, REST_MS, usual).unref();
  }
}

function collector(): Collect {
  stayCompact();
  // On Deno a new context's collector always does the whole heap, so the processes that belay starts are given their own.
  if (globalThis.gc) return globalThis.gc;
  setFlag('--expose-gc');
  return process.getBuiltinModule('node:vm').runInNewContext('globalThis.gc ?? (() => {})');
}

/** It does nothing on Deno. Every command loads this file, and few of them get here. */
function setFlag(flag: string): void {
  process.getBuiltinModule('node:v8').setFlagsFromString(flag);
}
