// A program on a real pseudo-terminal, read through a terminal emulator.

import headless from '@xterm/headless';
import { type IPty, spawn } from 'node-pty';
import { need } from './programs/need.ts';
import { containsText, until } from './until.ts';

/** How many characters of the screen a failure message quotes. */
const QUOTED_LENGTH = 3_000;

export interface ScreenSize {
  readonly columns?: number;
  readonly rows?: number;
  readonly scrollback?: number;
}

export interface ScreenOptions extends ScreenSize {
  readonly cwd: string;
  readonly env: Record<string, string>;
}

export class Screen {
  /** Everything that the program has written, including escape sequences. */
  raw = '';
  readonly terminal: headless.Terminal;
  /** Resolves with the exit status. */
  readonly exited: Promise<number>;
  readonly #pty: IPty;
  #running = true;
  /** Caches `text` until the next write, because a wait reads it 100 times a second. */
  #text: string | undefined;

  constructor(
    [program, ...args]: readonly [string, ...string[]],
    { cwd, env, columns = 100, rows = 30, scrollback = 100_000 }: ScreenOptions,
  ) {
    need(program);
    this.terminal = new headless.Terminal({ cols: columns, rows, scrollback, allowProposedApi: true });
    this.#pty = spawn(program, args, { cwd, env, cols: columns, rows });
    this.#pty.onData((data) => {
      this.raw += data;
      this.terminal.write(data, () => {
        this.#text = undefined;
      });
    });
    this.terminal.onData((data) => this.type(data));
    this.exited = new Promise((resolve) => {
      this.#pty.onExit(({ exitCode }) => {
        this.#running = false;
        this.terminal.write('', () => resolve(exitCode));
      });
    });
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** The scrollback and the screen. */
  get text(): string {
    const { active } = this.terminal.buffer;
    const line = (_: unknown, row: number): string | undefined => active.getLine(row)?.translateToString(true);
    this.#text ??= Array.from({ length: active.length }, line).join('\n').trimEnd();
    return this.#text;
  }

  type(keys: string): void {
    if (this.#running) this.#pty.write(keys);
  }

  /** Types a message, and presses Enter once it is in the composer. */
  async send(message: string): Promise<void> {
    this.type(message);
    await this.shows(`› ${message}`);
    this.type('\r');
  }

  /** Waits until the question on screen accepts keys, and answers it. */
  async answer(key: 'y' | 'a' | 'n'): Promise<void> {
    await this.shows('press a key');
    this.type(`${key}\r`);
    await this.loses('press a key');
  }

  /** Counts the occurrences of this text on the screen and in the scrollback. */
  count(wanted: string): number {
    return this.text.split(wanted).length - 1;
  }

  async shows(wanted: string | RegExp): Promise<void> {
    await until(
      () => containsText(this.text, wanted),
      () => `${wanted} on:\n${this.text.slice(-QUOTED_LENGTH)}`,
    );
  }

  async loses(unwanted: string | RegExp): Promise<void> {
    await until(
      () => !containsText(this.text, unwanted),
      () => `${unwanted} to leave:\n${this.text.slice(-QUOTED_LENGTH)}`,
    );
  }

  resize(columns: number, rows: number): void {
    this.terminal.resize(columns, rows);
    this.#text = undefined;
    this.#pty.resize(columns, rows);
  }

  signal(signal: string): void {
    if (this.#running) this.#pty.kill(signal);
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.exited;
  }
}
