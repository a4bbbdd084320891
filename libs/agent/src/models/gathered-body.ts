// The body of a model's response, as a web stream. A fast model sends ten chunks for each update that the engine writes,
// and parsing them together just before that write takes much less CPU than parsing each as it arrives.
import { finished, type Readable } from 'node:stream';
import type { ModelRequest } from './model.ts';

/** This much is passed on without waiting, so that gathering never limits the rate. */
const MAX_GATHERED_BYTES = 16 * 1024;

/** The end of the response is never held back. Cancelling the stream leaves the response open, to be drained. */
export function gatheredBody(
  response: Readable,
  onChunk: (chunk: Uint8Array) => void,
  whenTextIsDue: ModelRequest['whenTextIsDue'] = (run) => run(),
): ReadableStream<Uint8Array> {
  let controller: ReadableStreamDefaultController<Uint8Array>;
  let gathered: Uint8Array[] = [];
  let size = 0;
  let end: (() => void) | undefined;
  const hasRoom = (): boolean => (controller.desiredSize ?? 0) > 0;

  function gather(chunk: Uint8Array): void {
    gathered.push(chunk);
    size += chunk.length;
    if (size >= MAX_GATHERED_BYTES) release();
    else if (gathered.length === 1) whenTextIsDue(release);
  }

  function release(): void {
    if (gathered.length === 0) return;
    const chunk = Buffer.concat(gathered);
    [gathered, size] = [[], 0];
    onChunk(chunk);
    controller.enqueue(chunk);
    if (!hasRoom()) response.pause();
  }

  const stopWatching = finished(response, (error) => {
    release();
    // An error empties the stream's queue, so it waits until the reader has what came before it.
    end = () => (error ? controller.error(error) : controller.close());
    if (hasRoom()) end();
  });
  return new ReadableStream({
    start(own): void {
      controller = own;
      response.on('data', gather);
    },
    pull(): void {
      if (end) end();
      else response.resume();
    },
    cancel(): void {
      gathered = [];
      stopWatching();
      response.off('data', gather).on('error', () => {});
    },
  });
}
