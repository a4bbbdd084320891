// Reads standard input, which may have a pairing code on its first line and a message after it.
import { isUtf8 } from 'node:buffer';
import { refusals } from '@belay/wire';
import { remark } from './output.ts';

/** Larger than any valid message, so that an endless pipe is refused rather than read for ever. */
const MAX_LENGTH = 2 * 1024 * 1024;
/** A pairing code in its printed grouping, with any separator or none. Accepting any grouping would match dates too. */
const CODE_LINE = /^\s*\d{2}[\p{Dash} .]?\d{3}[\p{Dash} .]?\d{3}[ \t]*(?:\r?\n|\r|$)/u;
const START_OF_CODE = /^\s*(?:\d[\d\p{Dash} .\t]*\r?)?$/u;

export class Input {
  readonly #decoder = new TextDecoder();
  #chunks: AsyncIterator<Uint8Array> | undefined;
  #text = '';
  readonly #bytes: Uint8Array[] = [];
  #mayStartWithCode = false;

  /** False if any of the bytes read so far were invalid UTF-8. */
  get isUtf8(): boolean {
    return isUtf8(Buffer.concat(this.#bytes));
  }

  /** Prompts at a terminal, and otherwise reads the next line that is not blank. Returns undefined if there is none. */
  async line(prompt: string): Promise<string | undefined> {
    if (process.stdin.isTTY) return promptUser(prompt);
    while (!/\S.*\n/s.test(this.#text) && (await this.#readMore()));
    const [taken = '', line] = /^\s*(\S.*)?(?:\r?\n|\r|$)/.exec(this.#text) ?? [];
    this.#text = this.#text.slice(taken.length);
    return line;
  }

  /** Call this if the device is already paired. A script may still pipe a code, which is not part of the message. */
  skipPairingCode(): void {
    this.#mayStartWithCode = true;
  }

  /** Resolves with true once the input has anything but white space, or with false at its end. */
  async hasText(): Promise<boolean> {
    await this.#skipCode();
    while (!/\S/.test(this.#text)) if (!(await this.#readMore())) return false;
    return true;
  }

  async rest(): Promise<string> {
    await this.#skipCode();
    while (await this.#readMore());
    return this.#text;
  }

  async #skipCode(): Promise<void> {
    if (!this.#mayStartWithCode) return;
    this.#mayStartWithCode = false;
    while (START_OF_CODE.test(this.#text) && (await this.#readMore()));
    if (!CODE_LINE.test(this.#text)) return;
    this.#text = this.#text.replace(CODE_LINE, '');
    remark('The first line of stdin looks like a pairing code, and was left out: this device is already paired.');
  }

  async #readMore(): Promise<boolean> {
    if (this.#text.length > MAX_LENGTH) throw refusals.messageTooLong();
    this.#chunks ??= process.stdin[Symbol.asyncIterator]();
    const { done, value } = await this.#chunks.next();
    if (!done) this.#bytes.push(value);
    this.#text += this.#decoder.decode(value, { stream: !done });
    return !done;
  }
}

async function promptUser(prompt: string): Promise<string | undefined> {
  const { createInterface } = await import('node:readline/promises');
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  try {
    return await lines.question(prompt);
  } catch {
    // The user pressed Ctrl-C or Ctrl-D.
    process.stderr.write('\n');
    return undefined;
  } finally {
    lines.close();
  }
}
