// Borrows the terminal: sets its modes, sorts its input, and gives it back however the process ends.
import { sanitizeLine } from '@belay/client';
import { isKeyRelease } from '@earendil-works/pi-tui/dist/keys.js';
import type { Input } from './burst.ts';
import { type Key, readKey } from './keys.ts';
import { ProcessTerminal, type Terminal } from './process-terminal.ts';

export type { Terminal };

export interface TtyOptions {
  /** This process's own, unless given. */
  readonly terminal?: Terminal;
  /** On, unless `NO_COLOR` is set. */
  readonly colour?: boolean;
}

export interface TtyListener {
  input(key: Key): void;
  /** The size changed, or the terminal is back after a suspension. */
  redraw(): void;
  /** The last chance to write before the terminal is given back. */
  leaving(): void;
  /** A signal asked the process to end, or the terminal is gone. */
  hangUp(): void;
}

const MODES_ON = '\x1b[?1004h';
const MODES_OFF = '\x1b[?1004l\x1b[?7h\x1b[m\x1b[?25h';
const OTHER_SCREEN = '\x1b[?1049h\x1b[H';
const OWN_SCREEN = '\x1b[?1049l';
const FOCUS_IN = '\x1b[I';
const FOCUS_OUT = '\x1b[O';
/** Answers to questions that were put to the terminal, which can arrive late. */
const REPLY_PREFIXES = ['\x1b[?', '\x1b]', '\x1bP'];
const LONGEST_NOTIFICATION = 200;

export class Tty {
  readonly colour: boolean;
  readonly #terminal: Terminal;
  readonly #listener: TtyListener;
  readonly #hooks: [NodeJS.EventEmitter, string, () => void][];
  /** A shell that saw the job stop, by a signal from elsewhere, has put the terminal in its own modes. */
  readonly #continued = (): void => {
    // First, because in the background this stops the process again before anything is erased.
    this.#terminal.resetModes?.();
    this.#listener.leaving();
    this.write(MODES_ON);
    this.#listener.redraw();
  };
  #held = false;
  #lent = false;
  #focused = true;
  onFocus: (() => void) | undefined;

  constructor(options: TtyOptions, listener: TtyListener) {
    this.colour = options.colour ?? !process.env.NO_COLOR;
    this.#terminal = options.terminal ?? new ProcessTerminal();
    this.#listener = listener;
    const hangUp = (): void => listener.hangUp();
    const release = (): void => this.#release();
    this.#hooks = [
      [process, 'SIGTERM', hangUp],
      [process, 'SIGHUP', hangUp],
      [process, 'SIGINT', hangUp],
      [process, 'uncaughtExceptionMonitor', release],
      [process, 'exit', release],
    ];
    if (options.terminal) return;
    this.#hooks.push([process.stdin, 'end', hangUp]);
    // Never removed: on a terminal that is gone, the writes that restore it fail after `close` has returned.
    for (const stream of [process.stdin, process.stdout]) stream.on('error', () => this.#held && hangUp());
  }

  get columns(): number {
    return this.#terminal.columns;
  }

  get rows(): number {
    return this.#terminal.rows;
  }

  get lent(): boolean {
    return this.#lent;
  }

  open(): void {
    for (const [emitter, event, hook] of this.#hooks) emitter.on(event, hook);
    this.#hold();
  }

  close(): void {
    this.#takeBack();
    this.#release();
    for (const [emitter, event, hook] of this.#hooks) emitter.off(event, hook);
  }

  write(data: string): void {
    if (this.#held) this.#terminal.write(data);
  }

  /** Rings and notifies, unless the person is looking. */
  alert(text: string): void {
    // The prefix also keeps a leading "4;" from being read as one of the other commands that share OSC 9.
    if (!this.#focused) this.write(`\x1b]9;belay: ${sanitizeLine(text).slice(0, LONGEST_NOTIFICATION)}\x1b\\\x07`);
  }

  suspend(): void {
    if (process.platform === 'win32') return;
    this.#release();
    // This returns once the job is continued, or at once where no shell controls jobs and no SIGCONT would ever come.
    process.kill(0, 'SIGTSTP');
    this.#hold();
    this.#listener.redraw();
  }

  /** Gives the terminal to `work` on the alternate screen, so that it leaves no trace in the scrollback. */
  async lend<T>(work: () => Promise<T>): Promise<T> {
    this.#release();
    this.#lent = true;
    this.#terminal.write(OTHER_SCREEN);
    try {
      return await work();
    } finally {
      this.#takeBack();
    }
  }

  #takeBack(): void {
    if (!this.#lent) return;
    this.#lent = false;
    this.#terminal.write(OWN_SCREEN);
    this.#hold();
    this.#listener.redraw();
  }

  #hold(): void {
    this.#held = true;
    this.#terminal.start(
      (data, kind) => this.#sort(data, kind),
      () => this.#listener.redraw(),
    );
    this.write(MODES_ON);
    process.on('SIGCONT', this.#continued);
  }

  #release(): void {
    if (!this.#held) return;
    process.off('SIGCONT', this.#continued);
    try {
      this.#listener.leaving();
    } finally {
      this.write(MODES_OFF);
      this.#held = false;
      this.#terminal.stop();
    }
  }

  #sort(data: string, kind: Input['kind']): void {
    if (kind) this.#listener.input(readKey(data, kind));
    else if (data === FOCUS_IN || data === FOCUS_OUT) {
      this.#focused = data === FOCUS_IN;
      if (this.#focused) this.onFocus?.();
    } else if (!isKeyRelease(data) && !REPLY_PREFIXES.some((prefix) => data.startsWith(prefix))) {
      this.#listener.input(readKey(data));
    }
  }
}
