// A program on a real pseudo-terminal, read through a terminal emulator.
import headless from '@xterm/headless';
import { type IPty, spawn } from 'node-pty';
import { until } from './until.ts';

export interface ScreenSize {
  readonly columns?: number;
  readonly rows?: number;
}

export interface ScreenOptions extends ScreenSize {
  readonly cwd: string;
  readonly env: Record<string, string>;
}

export class Screen {
  /** Everything that the program has written, escapes and all. */
  raw = '';
  readonly terminal: headless.Terminal;
  /** Resolves with the exit status. */
  readonly exited: Promise<number>;
  readonly #pty: IPty;
  #running = true;

  constructor(
    [program, ...args]: readonly [string, ...string[]],
    { cwd, env, columns = 100, rows = 30 }: ScreenOptions,
  ) {
    this.terminal = new headless.Terminal({ cols: columns, rows, scrollback: 100_000, allowProposedApi: true });
    this.#pty = spawn(program, args, { cwd, env, cols: columns, rows });
    this.#pty.onData((data) => {
      this.raw += data;
      this.terminal.write(data);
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
    const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row)?.translateToString(true));
    return lines.join('\n').trimEnd();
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

  async shows(wanted: string | RegExp): Promise<void> {
    await until(
      () => this.#has(wanted),
      () => `${wanted} on:\n${this.text}`,
    );
  }

  async loses(unwanted: string | RegExp): Promise<void> {
    await until(
      () => !this.#has(unwanted),
      () => `${unwanted} to leave:\n${this.text}`,
    );
  }

  resize(columns: number, rows: number): void {
    this.terminal.resize(columns, rows);
    this.#pty.resize(columns, rows);
  }

  signal(signal: string): void {
    if (this.#running) this.#pty.kill(signal);
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.exited;
  }

  #has(wanted: string | RegExp): boolean {
    return typeof wanted === 'string' ? this.text.includes(wanted) : wanted.test(this.text);
  }
}
