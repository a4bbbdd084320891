// This process's real terminal: sets raw mode and key reporting, and reads keys and pastes.

import { InputDecoder } from '../input/input-decoder.ts';
import type { Input } from '../input/key-burst.ts';

export interface Terminal {
  readonly columns: number;
  readonly rows: number;
  /** Delivers one key, or one whole paste, at a time. */
  start(onInput: (data: string, kind?: Input['kind']) => void, onResize: () => void): void;
  stop(): void;
  /** Sets the terminal's modes again, after another program has changed them. */
  resetModes?(): void;
  write(data: string): void;
}

/**
 * Turns on bracketed paste, xterm's modifyOtherKeys and the kitty protocol without key releases. A terminal ignores the
 * modes that it lacks. No query is sent, so no reply can arrive after the shell has the terminal back.
 */
const REPORTING_ON = '\x1b[?2004h\x1b[>4;2m\x1b[>5u';
const REPORTING_OFF = '\x1b[<u\x1b[>4;0m\x1b[?2004l';

export class ProcessTerminal implements Terminal {
  #stop: (() => void) | undefined;

  get columns(): number {
    return process.stdout.columns || Number(process.env.COLUMNS) || 80;
  }

  get rows(): number {
    return process.stdout.rows || Number(process.env.LINES) || 24;
  }

  start(onInput: (data: string, kind?: Input['kind']) => void, onResize: () => void): void {
    const { stdin, stdout } = process;
    const decoder = new InputDecoder();
    let timer: NodeJS.Timeout | undefined;
    let afterReads: NodeJS.Immediate | undefined;
    const deliver = (inputs: readonly Input[]): void => {
      for (const { data, kind } of inputs) onInput(data, kind);
    };
    const cancelPause = (): void => {
      clearTimeout(timer);
      clearImmediate(afterReads);
    };
    const awaitPause = (): void => {
      cancelPause();
      const { waitMs } = decoder;
      if (waitMs === undefined) return;
      // Timers run before reads, so a process that was busy checks for input once more before it declares a pause.
      timer = setTimeout(() => {
        afterReads = setImmediate(pause);
      }, waitMs);
    };
    const pause = (): void => {
      const inputs = decoder.pause();
      awaitPause();
      deliver(inputs);
    };
    const read = (chunk: string): void => {
      const inputs = decoder.read(chunk);
      awaitPause();
      deliver(inputs);
    };

    this.#setModes();
    stdin.setEncoding('utf8').on('data', read).resume();
    awaitPause();
    stdout.on('resize', onResize);

    this.#stop = (): void => {
      cancelPause();
      stdout.off('resize', onResize);
      stdin.off('data', read).pause();
      try {
        this.#restoreModes();
      } finally {
        const held = decoder.drain();
        if (held) onInput(held, 'text');
      }
    };
  }

  stop(): void {
    const stop = this.#stop;
    this.#stop = undefined;
    stop?.();
  }

  write(data: string): void {
    process.stdout.write(data);
  }

  resetModes(): void {
    // The runtime believes that raw mode is still on, and would ignore a request to turn it on again.
    this.#restoreModes();
    this.#setModes();
  }

  #setModes(): void {
    // In a background job, this stops the process until it is in the foreground.
    if (process.stdin.isTTY) process.stdin.setRawMode(true);
    this.write(REPORTING_ON);
    // A stopped job misses resize signals, so this makes the runtime measure the terminal again.
    if (process.platform !== 'win32') process.kill(process.pid, 'SIGWINCH');
  }

  #restoreModes(): void {
    this.write(REPORTING_OFF);
    if (process.stdin.isTTY) process.stdin.setRawMode(false);
  }
}
