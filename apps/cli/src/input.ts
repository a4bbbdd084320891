// Standard input, which may hold a pairing code on its first line and a message after it.
import { isUtf8 } from 'node:buffer';
import { createInterface } from 'node:readline/promises';
import { refusals } from '@belay/wire';
import { remark } from './output.ts';

/** Past any message's limit, so that an endless pipe is refused rather than read. */
const MAX_LENGTH = 2 * 1024 * 1024;
/** As it is printed, or with other separators or none. Pairing takes any grouping, but that would take in dates too. */
const CODE_LINE = /^\s*\d{2}[\p{Dash} .]?\d{3}[\p{Dash} .]?\d{3}[ \t]*(?:\r?\n|\r|$)/u;
const START_OF_CODE = /^\s*(?:\d[\d\p{Dash} .\t]*\r?)?$/u;

export class Input {
  readonly #decoder = new TextDecoder();
  #chunks: AsyncIterator<Uint8Array> | undefined;
  #text = '';
  readonly #bytes: Uint8Array[] = [];
  #mayStartWithCode = false;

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

  /** For a device that is paired already: a script may pipe a code all the same, and it is no part of the message. */
  leaveOutCode(): void {
    this.#mayStartWithCode = true;
  }

  /** Resolves when there is more than white space to read, or else at the end. */
  async hasText(): Promise<boolean> {
    await this.#skipCode();
    while (!/\S/.test(this.#text)) if (!(await this.#more())) return false;
    return true;
  }

  async rest(): Promise<string> {
    await this.#skipCode();
    while (await this.#more());
    return this.#text;
  }

  async #skipCode(): Promise<void> {
    if (!this.#mayStartWithCode) return;
    this.#mayStartWithCode = false;
    while (START_OF_CODE.test(this.#text) && (await this.#more()));
    if (!CODE_LINE.test(this.#text)) return;
    this.#text = this.#text.replace(CODE_LINE, '');
    remark('The first line of stdin looks like a pairing code, and was left out: this device is already paired.');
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
