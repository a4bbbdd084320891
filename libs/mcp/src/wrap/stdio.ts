// Serves a wrapped server on this process's standard streams.
import type { Readable, Writable } from 'node:stream';
import { mcpRefusals } from '@belay/agent/mcp';
import { messageOf } from '@belay/wire';
import { readLines } from '@belay/workspace/processes';
import { errorResponse, INVALID_REQUEST, type Message, NOT_A_MESSAGE, parseMessage } from './message.ts';
import { type WrapOptions, Wrapper } from './wrapper.ts';

/** How long the server may keep responding after the client has closed its input. */
const DRAIN_TIMEOUT_MS = 10_000;

/** Resolves when the client has finished or `signal` aborts. Rejects if the server ends first. */
export async function serveStdio(
  options: WrapOptions,
  input: Readable,
  output: Writable,
  signal: AbortSignal,
): Promise<void> {
  let responded = false;
  const write = (message: Message): Promise<void> => {
    responded = true;
    return new Promise((resolve) => output.write(`${JSON.stringify(message)}\n`, () => resolve()));
  };
  const wrapper = new Wrapper(options, write);
  signal.addEventListener('abort', () => wrapper.server.close());

  let finished = false;
  async function read(): Promise<void> {
    for await (const line of readLines(input)) {
      const message = parseMessage(line);
      await (message ? wrapper.fromClient(message) : write(errorResponse(null, INVALID_REQUEST, NOT_A_MESSAGE)));
    }
    finished = true;
    wrapper.server.hangUp();
    setTimeout(() => wrapper.server.close(), DRAIN_TIMEOUT_MS).unref();
  }
  read().catch((error) => {
    options.log(`The client cannot be read: ${messageOf(error)}.`);
    wrapper.server.close();
  });

  const why = await wrapper.ended;
  const expected = signal.aborted || (finished && (responded || why === 'exit status 0'));
  if (!expected) throw mcpRefusals.ended(options.launch.command, why);
}
