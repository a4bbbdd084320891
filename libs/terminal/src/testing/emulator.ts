// A terminal emulator behind the real terminal interface.
import { setImmediate } from 'node:timers/promises';
import xterm from '@xterm/headless';
import { PASTE_END, PASTE_START, sequenceAt } from '../input/escape-sequences.ts';
import { InputDecoder } from '../input/input-decoder.ts';
import type { Input } from '../input/key-burst.ts';
import type { Terminal } from '../tty/tty.ts';

export class Emulator implements Terminal {
  readonly xterm: xterm.Terminal;
  /** Every byte written. */
  output = '';
  #decoder = new InputDecoder();
  #input: ((data: string, kind?: Input['kind']) => void) | undefined;
  #resized: (() => void) | undefined;

  constructor(columns = 80, rows = 24) {
    this.xterm = new xterm.Terminal({ cols: columns, rows, scrollback: 20_000, allowProposedApi: true });
  }

  get columns(): number {
    return this.xterm.cols;
  }

  get rows(): number {
    return this.xterm.rows;
  }

  get started(): boolean {
    return this.#input !== undefined;
  }

  start(onInput: (data: string, kind?: Input['kind']) => void, onResize: () => void): void {
    this.#decoder = new InputDecoder();
    this.#input = onInput;
    this.#resized = onResize;
  }

  stop(): void {
    this.#input = undefined;
  }

  write(data: string): void {
    this.output += data;
    this.xterm.write(data);
  }

  /** Sends keys as a user would, with a pause after each, and waits for what they draw. */
  async type(data: string): Promise<void> {
    for (let offset = 0; offset < data.length; ) {
      const rest = data.slice(offset);
      const key = rest.startsWith(PASTE_START) ? rest : (sequenceAt(rest, 0) ?? rest);
      this.#read([key]);
      offset += key.length;
    }
    await this.drawn();
  }

  /** Sends these reads with no pause between them. */
  burst(...chunks: string[]): Promise<void> {
    this.#read(chunks);
    return this.drawn();
  }

  #read(chunks: readonly string[]): void {
    const decoder = this.#decoder;
    for (const { data, kind } of [...chunks.flatMap((chunk) => decoder.read(chunk)), ...decoder.pause()]) {
      this.#input?.(data, kind);
    }
  }

  paste(text: string): Promise<void> {
    return this.type(PASTE_START + text + PASTE_END);
  }

  async resize(columns: number, rows: number): Promise<void> {
    await this.drawn();
    this.xterm.resize(columns, rows);
    this.#resized?.();
  }

  /** Waits for the frame that is due. */
  async drawn(): Promise<void> {
    await setImmediate();
    await new Promise<void>((resolve) => this.xterm.write('', resolve));
  }

  /** The scrollback and the screen. */
  async text(): Promise<string> {
    await this.drawn();
    const buffer = this.xterm.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, row) => buffer.getLine(row)?.translateToString().trimEnd());
    return lines.join('\n').trimEnd();
  }

  /** The cell at the start of the first `text`. */
  cellAt(text: string): xterm.IBufferCell | undefined {
    const buffer = this.xterm.buffer.active;
    for (let row = 0; row < buffer.length; row++) {
      const column = buffer.getLine(row)?.translateToString().indexOf(text) ?? -1;
      if (column >= 0) return buffer.getLine(row)?.getCell(column);
    }
    return undefined;
  }
}
