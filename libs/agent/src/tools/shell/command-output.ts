// Handles a command's output in bounded memory: streams it to windows, keeps both ends for the model, and saves it.

import { appendFileSync, closeSync, mkdirSync, openSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ToolResult } from '../../agent.ts';
import type { ToolContext } from '../tool.ts';
import { HeadAndTail, isBinary } from './head-and-tail.ts';

const MAX_FILE_BYTES = 32 * 2 ** 20;
const BINARY = '[Binary output is not shown.]\n';

export class CommandOutput {
  readonly #show: (text: string) => void;
  readonly #path: string;
  readonly #headAndTail = new HeadAndTail();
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
    if (this.#file !== undefined || !this.#headAndTail.hasRoomFor(bytes)) this.#save(bytes);
    this.#headAndTail.add(bytes);
  }

  /** Returns the text for the model. */
  end(): string {
    return this.#headAndTail.text(() => {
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

  /** Synchronous, so that a slow disk slows the command down instead of filling a queue. */
  #save(latest: Buffer): void {
    if (this.#saving !== 'all') return;
    try {
      const bytes = this.#file === undefined ? Buffer.concat([this.#headAndTail.bytes, latest]) : latest;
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

/** The notes are for the model alone. */
export function toResult(
  status: ToolResult['status'],
  summary: string,
  output: string,
  notes: readonly string[],
): ToolResult {
  const shown = output.replace(/\n$/, '');
  return { status, summary, text: [shown || [], notes].flat().join('\n'), ...(notes.length > 0 && { shown }) };
}
