// An in-process pipe that never delays or drops a frame, so that only the fuzzed input can cause a failure.
import type { OpenPipe, PipeListener } from '@belay/wire';

/** Passes the server's end to `accept`, and returns the client's end. */
export function shortLink(accept: (open: OpenPipe) => void): OpenPipe {
  const ends: PipeListener[] = [];
  const end =
    (side: number): OpenPipe =>
    (listener) => {
      ends[side] = listener;
      return { send: (frame) => queueMicrotask(() => ends[1 - side]?.frame(frame)), close: () => {} };
    };
  accept(end(0));
  return end(1);
}
