// A pipe that queues outgoing frames while the real pipe is still connecting.
import { messageOf, type OpenPipe, type Pipe, type PipeListener, Refusal, refusals } from '@belay/wire';

/** `connect` should give up when its signal aborts. If it still resolves, the pipe is closed at once. */
export function deferredPipe(listener: PipeListener, connect: (signal: AbortSignal) => Promise<OpenPipe>): Pipe {
  const abort = new AbortController();
  const queued: Uint8Array[] = [];
  let pipe: Pipe | undefined;
  connect(abort.signal).then(
    (open) => {
      pipe = open(listener);
      if (abort.signal.aborted) pipe.close();
      else for (const frame of queued.splice(0)) pipe.send(frame);
    },
    (error: unknown) => {
      if (!abort.signal.aborted) listener.ended(error instanceof Refusal ? error : refusals.internal(messageOf(error)));
    },
  );
  return {
    send: (frame: Uint8Array): void => void (pipe ? pipe.send(frame) : queued.push(frame)),
    close(): void {
      abort.abort();
      pipe?.close();
    },
  };
}
