// Opens a pipe and lets the caller time how long the peer takes to send its first frame.
import type { OpenPipe, Pipe, PipeListener } from '@belay/wire';

/** `onWait` gets a signal that aborts when the first frame arrives, or the pipe ends or is closed. */
export function watchFirstFrame(open: OpenPipe, listener: PipeListener, onWait: (signal: AbortSignal) => void): Pipe {
  const firstFrame = new AbortController();
  const pipe = open({
    ...listener,
    frame(frame): void {
      if (!firstFrame.signal.aborted) firstFrame.abort();
      listener.frame(frame);
    },
    ended(why): void {
      firstFrame.abort();
      listener.ended(why);
    },
  });
  onWait(firstFrame.signal);
  return {
    send: (frame) => pipe.send(frame),
    close(): void {
      firstFrame.abort();
      pipe.close();
    },
  };
}
