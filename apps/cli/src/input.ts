// Standard input, which may hold a pairing code on its first line and a message after it.
import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline/promises';
import { refusals } from '@belay/wire';

/** Past any message's limit, so that an endless pipe is refused rather than read. */
const MAX_LENGTH = 2 * 1024 * 1024;

export class Input {
  readonly #decoder = new TextDecoder();
  #chunks: AsyncIterator<Uint8Array> | undefined;
  #text = '';
  readonly #bytes: Uint8Array[] = [];

  /** False if reading has had to replace any byte. */
  get isUtf8(): boolean {
    return isUtf8(Buffer.concat(this.#bytes));
  }

  /** Asks at a terminal, and otherwise takes the next line that is not blank. Undefined if there is none. */
  async line(prompt: string): Promise<string | undefined> {
    if (process.stdin.isTTY) return askPerson(prompt);
    while (!/\S.*\n/s.test(this.#text) && (await this.#more()));
    const [taken = '', line] = /^\s*(\S.*)?(?:\r?\n|\r|$)/.exec(this.#text) ?? [];
    this.#text = this.#text.slice(taken.length);
    return line;
  }

  /** Resolves when there is more than white space to read, or else at the end. */
  async hasText(): Promise<boolean> {
    while (!/\S/.test(this.#text)) if (!(await this.#more())) return false;
    return true;
  }

  async rest(): Promise<string> {
    while (await this.#more());
    return this.#text;
  }

  async #more(): Promise<boolean> {
    if (this.#text.length > MAX_LENGTH) throw refusals.messageTooLong();
    this.#chunks ??= process.stdin[Symbol.asyncIterator]();
    const { done, value } = await this.#chunks.next();
    if (!done) this.#bytes.push(value);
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
