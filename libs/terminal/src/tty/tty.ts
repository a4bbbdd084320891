// Takes over the terminal: sets its modes, routes its input, and restores it however the process ends.
import { sanitizeLine, truncate } from '@belay/client';
import { isKeyRelease } from '@earendil-works/pi-tui/dist/keys.js';
import type { Input } from '../input/key-burst.ts';
import { type Key, readKey } from '../input/keys.ts';
import { ProcessTerminal, type Terminal } from './process-terminal.ts';

export type { Terminal };

export interface TtyOptions {
  /** Defaults to this process's terminal. */
  readonly terminal?: Terminal;
  /** Defaults to true, unless `NO_COLOR` is set. */
  readonly colour?: boolean;
  /** Whether to draw on the alternate screen. */
  readonly isFullScreen?: boolean;
  /** Prepares for Ctrl-Z, and then calls `suspend`, which returns when the job is continued. */
  readonly suspendWith?: (suspend: () => void) => void;
}

interface TtyListener {
  input(key: Key): void;
  focused?(): void;
  /** The size changed, or the terminal is back after a suspension. */
  redraw(): void;
  /** The last chance to write before the terminal is given back. */
  leaving(): void;
  /** A signal asked the process to end, or the terminal is gone. */
  hangUp(): void;
}

const MODES_ON = '\x1b[?1004h';
const MODES_OFF = '\x1b[?1004l\x1b[?7h\x1b[m\x1b[?25h';
const ALTERNATE_SCREEN = '\x1b[?1049h\x1b[H';
const MAIN_SCREEN = '\x1b[?1049l';
const SAVE_TITLE = '\x1b[22;2t';
/** A terminal that cannot save a title goes back to its default when the title is emptied. */
const RESTORE_TITLE = '\x1b]2;\x1b\\\x1b[23;2t';
const FOCUS_IN = '\x1b[I';
const FOCUS_OUT = '\x1b[O';
/** The starts of the terminal's replies to queries, which can arrive late and are ignored. */
const REPLY_PREFIXES = ['\x1b[?', '\x1b]', '\x1bP'];
const MAX_NOTIFICATION_LENGTH = 200;
const MAX_TITLE_LENGTH = 80;

export class Tty {
  readonly colour: boolean;
  readonly #terminal: Terminal;
  readonly #isProcessTerminal: boolean;
  readonly #isFullScreen: boolean;
  readonly #suspendWith: TtyOptions['suspendWith'];
  #listener: TtyListener | undefined;
  #hooks: [NodeJS.EventEmitter, string, () => void][] = [];
  /** Handles SIGCONT. If an outside signal stopped the job, the shell has reset the terminal's modes meanwhile. */
  readonly #continued = (): void => {
    // This comes first, because in a background job it stops the process again before anything is erased.
    this.#terminal.resetModes?.();
    this.#listener?.leaving();
    this.write(MODES_ON);
    this.#listener?.redraw();
  };
  #held = false;
  /** Set while the terminal is lent, to what must be written when it comes back. */
  #onReturn: string | undefined;
  #focused = true;
  /** The title that is showing in place of the terminal's own. */
  #title: string | undefined;

  constructor(options: TtyOptions) {
    this.colour = options.colour ?? !process.env.NO_COLOR;
    this.#terminal = options.terminal ?? new ProcessTerminal();
    this.#isProcessTerminal = !options.terminal;
    this.#isFullScreen = options.isFullScreen ?? false;
    this.#suspendWith = options.suspendWith;
  }

  get columns(): number {
    return this.#terminal.columns;
  }

  get rows(): number {
    return this.#terminal.rows;
  }

  get lent(): boolean {
    return this.#onReturn !== undefined;
  }

  get focused(): boolean {
    return this.#focused;
  }

  open(listener: TtyListener): void {
    const hangUp = (): void => listener.hangUp();
    const release = (): void => this.#release();
    this.#listener = listener;
    this.#hooks = [
      [process, 'SIGTERM', hangUp],
      [process, 'SIGHUP', hangUp],
      [process, 'SIGINT', hangUp],
      [process, 'uncaughtExceptionMonitor', release],
      [process, 'exit', release],
    ];
    if (this.#isProcessTerminal) {
      this.#hooks.push([process.stdin, 'end', hangUp]);
      // These listeners are never removed, because writes to a closed terminal can fail after `close` has returned.
      for (const stream of [process.stdin, process.stdout]) stream.on('error', () => this.#held && hangUp());
    }
    for (const [emitter, event, hook] of this.#hooks) emitter.on(event, hook);
    this.#acquire();
  }

  close(): void {
    this.#takeBack();
    this.#release();
    for (const [emitter, event, hook] of this.#hooks) emitter.off(event, hook);
  }

  write(data: string): void {
    if (this.#held) this.#terminal.write(data);
  }

  /** Rings the bell and sends a desktop notification. */
  alert(text: string): void {
    // The prefix also keeps a leading "4;" from being read as one of the other commands that share OSC 9.
    this.write(`\x1b]9;belay: ${sanitizeLine(text).slice(0, MAX_NOTIFICATION_LENGTH)}\x1b\\\x07`);
  }

  /** The terminal's own title comes back whenever the terminal is given up. */
  setTitle(title: string): void {
    if (!this.#held || title === this.#title) return;
    const text = truncate(sanitizeLine(title), MAX_TITLE_LENGTH);
    this.write(`${this.#title === undefined ? SAVE_TITLE : ''}\x1b]2;${text}\x1b\\`);
    this.#title = title;
  }

  suspend(): void {
    if (process.platform === 'win32') return;
    if (this.#suspendWith) this.#suspendWith(() => this.#stopJob());
    else this.#stopJob();
  }

  #stopJob(): void {
    if (!this.#held) return;
    this.#release();
    // This returns when the job is continued. Without job control it returns at once, and no SIGCONT arrives.
    process.kill(0, 'SIGTSTP');
    this.#acquire();
    this.#listener?.redraw();
  }

  /** Gives the terminal to `work` on the alternate screen, so that it leaves no trace in the scrollback. */
  async lend<T>(work: () => Promise<T>, { switchesScreenItself = false } = {}): Promise<T> {
    this.#release();
    this.#onReturn = switchesScreenItself ? '' : MAIN_SCREEN;
    if (!switchesScreenItself) this.#terminal.write(ALTERNATE_SCREEN);
    try {
      return await work();
    } finally {
      this.#takeBack();
    }
  }

  #takeBack(): void {
    if (this.#onReturn === undefined) return;
    this.#terminal.write(this.#onReturn);
    this.#onReturn = undefined;
    this.#acquire();
    this.#listener?.redraw();
  }

  #acquire(): void {
    this.#held = true;
    // The kitty protocol has separate modes for each screen, so the screen is switched outside of those.
    if (this.#isFullScreen) this.write(ALTERNATE_SCREEN);
    this.#terminal.start(
      (data, kind) => this.#route(data, kind),
      () => this.#listener?.redraw(),
    );
    this.write(MODES_ON);
    process.on('SIGCONT', this.#continued);
  }

  #release(): void {
    if (!this.#held) return;
    process.off('SIGCONT', this.#continued);
    try {
      this.#listener?.leaving();
    } finally {
      this.write(MODES_OFF + (this.#title === undefined ? '' : RESTORE_TITLE));
      this.#title = undefined;
      this.#held = false;
      this.#terminal.stop();
      if (this.#isFullScreen) this.#terminal.write(MAIN_SCREEN);
    }
  }

  #route(data: string, kind: Input['kind']): void {
    if (kind) this.#listener?.input(readKey(data, kind));
    else if (data === FOCUS_IN || data === FOCUS_OUT) {
      this.#focused = data === FOCUS_IN;
      if (this.#focused) this.#listener?.focused?.();
    } else if (!isKeyRelease(data) && !REPLY_PREFIXES.some((prefix) => data.startsWith(prefix))) {
      this.#listener?.input(readKey(data));
    }
  }
}
