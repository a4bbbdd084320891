// A link inside one process that is never slow and never drops, so that only the input can make anything go wrong.
import type { OpenPipe, PipeListener } from '@belay/wire';

/** Hands the far end to `accept`, and returns the near one. */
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
