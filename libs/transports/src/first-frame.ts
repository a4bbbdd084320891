// Opens a pipe and lets the caller time how long the peer takes to send its first frame.
import type { OpenPipe, Pipe, PipeListener } from '@belay/wire';

export function openAndAwaitFirstFrame(
  open: OpenPipe,
  listener: PipeListener,
  waiting: (signal: AbortSignal) => void,
): Pipe {
  const over = new AbortController();
  const pipe = open({
    ...listener,
    frame(frame): void {
      if (!over.signal.aborted) over.abort();
      listener.frame(frame);
    },
    ended(why): void {
      over.abort();
      listener.ended(why);
    },
  });
  waiting(over.signal);
  return {
    send: (frame) => pipe.send(frame),
    close(): void {
      over.abort();
      pipe.close();
    },
  };
}
