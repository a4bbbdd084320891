// Shares out a command's output in bounded memory: both ends for the model, and all of it in a file.
import { appendFileSync, closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Ends, isBinary } from './ends.ts';
import type { ToolContext } from './tool.ts';

const MAX_FILE_BYTES = 32 * 2 ** 20;
const BINARY = '[Binary output is not shown.]\n';

export class Output {
  readonly #show: (text: string) => void;
  readonly #path: string;
  readonly #ends = new Ends();
  readonly #decoder = new TextDecoder();
  #wasBinary = false;
  #file: number | undefined;
  #saved = 0;
  #saving: 'all' | 'capped' | 'failed' = 'all';

  constructor({ output, folder, call }: ToolContext) {
    this.#show = output;
    this.#path = join(folder, 'output', `${call}.txt`);
  }

  add(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const binary = isBinary(bytes);
    if (!binary) this.#show(this.#decoder.decode(bytes, { stream: true }));
    else if (!this.#wasBinary) this.#show(BINARY);
    this.#wasBinary = binary;
    if (this.#file !== undefined || !this.#ends.hasRoomFor(bytes)) this.#save(bytes);
    this.#ends.add(bytes);
  }

  /** What the model is told. */
  end(): string {
    return this.#ends.text(() => {
      this.#save(Buffer.alloc(0));
      return {
        all: `All of the output is in ${this.#path}`,
        capped: `The first 32 MiB of the output are in ${this.#path}`,
        failed: `They could not be saved in ${this.#path}`,
      }[this.#saving];
    });
  }

  close(): void {
    if (this.#file !== undefined) closeSync(this.#file);
  }

  /** Synchronous, so that a slow disk holds the command back instead of filling a queue. */
  #save(latest: Buffer): void {
    if (this.#saving !== 'all') return;
    try {
      const bytes = this.#file === undefined ? Buffer.concat([this.#ends.bytes, latest]) : latest;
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
