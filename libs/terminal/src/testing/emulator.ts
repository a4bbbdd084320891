// A terminal emulator behind the real terminal interface.
import { setImmediate } from 'node:timers/promises';
import { StdinBuffer } from '@earendil-works/pi-tui/dist/stdin-buffer.js';
import xterm from '@xterm/headless';
import { PASTE_END, PASTE_START } from '../keys.ts';
import type { Terminal } from '../tty.ts';

export class Emulator implements Terminal {
  readonly xterm: xterm.Terminal;
  /** Every byte written. */
  output = '';
  #input: StdinBuffer | undefined;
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

  start(onInput: (data: string) => void, onResize: () => void): void {
    this.#input = new StdinBuffer();
    this.#input.on('data', onInput);
    this.#input.on('paste', (text) => onInput(PASTE_START + text + PASTE_END));
    this.#resized = onResize;
  }

  stop(): void {
    this.#input?.destroy();
    this.#input = undefined;
  }

  write(data: string): void {
    this.output += data;
    this.xterm.write(data);
  }

  /** Sends bytes as a keyboard would, and waits for what they draw. */
  async type(data: string): Promise<void> {
    this.#input?.process(data);
    for (const rest of this.#input?.flush() ?? []) this.#input?.emit('data', rest);
    await this.drawn();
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
