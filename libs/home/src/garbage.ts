// Each byte of a file leaves several of garbage in buffers outside V8's heap, which V8 lets pile up by the hundred MiB.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/** Longer than a buffer is in use: one that outlives two collections is not looked at again for a long time. */
const EVERY_BYTES = Number(4) * 1024 * 1024;

type Collect = (options: { readonly type: 'minor' }) => void;

/** For a loop that moves a file. Collecting the young generation takes under a millisecond. */
export class Garbage {
  #bytes = 0;
  #collect: Collect | undefined;

  moved(bytes: number): void {
    this.#bytes += bytes;
    if (this.#bytes < EVERY_BYTES) return;
    this.#bytes = 0;
    this.#collect ??= collector();
    this.#collect({ type: 'minor' });
  }
}

function collector(): Collect {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('globalThis.gc ?? (() => {})');
  // V8 would answer so many collections by doubling the young generation. This is not done at start-up, since the
  // code that is cached for a quick start is good only for the flags that it was made with.
  setFlagsFromString('--semi-space-growth-factor=1');
  return collect;
}
