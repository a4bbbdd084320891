// Standard input, which may hold a pairing code on its first line and a message after it.
import { createInterface } from 'node:readline/promises';
import { refusals } from '@belay/wire';

/** Past any message's limit, so that an endless pipe is refused rather than read. */
const MAX_LENGTH = 2 * 1024 * 1024;

export class Input {
  readonly #decoder = new TextDecoder();
  #chunks: AsyncIterator<Uint8Array> | undefined;
  #text = '';

  /** Asks at a terminal, and otherwise takes the next line that is not blank. Undefined if there is none. */
  async line(prompt: string): Promise<string | undefined> {
    if (process.stdin.isTTY) return askPerson(prompt);
    while (!/\S.*\n/s.test(this.#text) && (await this.#more()));
    const [taken = '', line] = /^\s*(\S.*)?(?:\r?\n|\r|$)/.exec(this.#text) ?? [];
    this.#text = this.#text.slice(taken.length);
    return line;
  }

  async rest(): Promise<string> {
    while (await this.#more());
    return this.#text;
  }

  async #more(): Promise<boolean> {
    if (this.#text.length > MAX_LENGTH) throw refusals.messageTooLong();
    this.#chunks ??= process.stdin[Symbol.asyncIterator]();
    const { done, value } = await this.#chunks.next();
    this.#text += this.#decoder.decode(value, { stream: !done });
    return !done;
  }
}

async function askPerson(prompt: string): Promise<string | undefined> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return await lines.question(prompt);
  } catch {
    // Ctrl-C or Ctrl-D.
    process.stderr.write('\n');
    return undefined;
  } finally {
    lines.close();
  }
}
