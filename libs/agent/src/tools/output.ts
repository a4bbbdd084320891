// Shares out a command's output in bounded memory: its start live, both ends for the model, and the rest in a file.
import { appendFileSync, closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ToolContext } from './tool.ts';

/** In UTF-16 units, of up to three bytes each, so that the two fit in a result. */
const HEAD = 6000;
const TAIL = 14_000;
const MAX_LIVE = 256 * 1024;
const MAX_FILE_BYTES = 32 * 2 ** 20;

export class Output {
  readonly #context: ToolContext;
  readonly #path: string;
  #head = '';
  #tail = '';
  #length = 0;
  #file: number | undefined;
  #saved = 0;
  #saving: 'all' | 'capped' | 'failed' = 'all';

  constructor(context: ToolContext) {
    this.#context = context;
    this.#path = join(context.folder, 'output', `${context.call}.txt`);
  }

  add(text: string): void {
    if (!text) return;
    this.#show(text);
    this.#length += text.length;
    if (this.#length > HEAD + TAIL && this.#saving === 'all') this.#save(text);
    const room = HEAD - this.#head.length;
    if (room > 0) this.#head += text.slice(0, room);
    this.#tail = (text.length - room >= TAIL ? text : this.#tail + text.slice(room)).slice(-TAIL);
  }

  /** What the model is told. */
  end(): string {
    const missing = this.#length - HEAD - TAIL;
    if (missing <= 0) return this.#head + this.#tail;
    const rest = {
      all: `All of the output is in ${this.#path}`,
      capped: `The first 32 MiB of the output are in ${this.#path}`,
      failed: `They could not be saved in ${this.#path}`,
    }[this.#saving];
    return `${this.#head}\n[${missing} characters are left out here. ${rest}]\n${this.#tail}`.toWellFormed();
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }

  #show(text: string): void {
    const room = MAX_LIVE - this.#length;
    if (text.length <= room) this.#context.output(text);
    else if (room >= 0) this.#context.output(`${text.slice(0, room).toWellFormed()}\n[The rest is not shown live.]\n`);
  }

  /** Synchronous, so that a slow disk holds the command back instead of filling a queue. */
  #save(text: string): void {
    try {
      const bytes = Buffer.from(this.#file === undefined ? this.#head + this.#tail + text : text);
      if (this.#file === undefined) {
        mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
        this.#file = openSync(this.#path, 'w', 0o600);
      }
      appendFileSync(this.#file, bytes.subarray(0, MAX_FILE_BYTES - this.#saved));
      this.#saved += bytes.length;
      if (this.#saved > MAX_FILE_BYTES) this.#saving = 'capped';
    } catch {
      this.#saving = 'failed';
    }
  }
}
