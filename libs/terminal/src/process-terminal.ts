// This process's own terminal: raw mode, the reporting of keys and pastes, and reading them.
import type { Input } from './burst.ts';
import { InputDecoder } from './input-decoder.ts';

export interface Terminal {
  readonly columns: number;
  readonly rows: number;
  /** Delivers one key, or one whole paste, at a time. */
  start(onInput: (data: string, kind?: Input['kind']) => void, onResize: () => void): void;
  stop(): void;
  /** Sets its modes again, after another program has changed them. */
  resetModes?(): void;
  write(data: string): void;
}

/**
 * Bracketed paste, xterm's modifyOtherKeys and the kitty protocol, without key releases. A terminal passes over those
 * that it lacks. Nothing is asked of it, so no answer can arrive after the shell has it back.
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
      // Timers run before reads, so a process that was busy looks for input once more before it calls this a pause.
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
    // The runtime takes raw mode to be on still, and would do nothing if only asked for it again.
    this.#restoreModes();
    this.#setModes();
  }

  #setModes(): void {
    // In a background job, this stops the process until it is in the foreground.
    if (process.stdin.isTTY) process.stdin.setRawMode(true);
    this.write(REPORTING_ON);
    // A stopped job is not told of a resize, and this makes the runtime measure again.
    if (process.platform !== 'win32') process.kill(process.pid, 'SIGWINCH');
  }

  #restoreModes(): void {
    this.write(REPORTING_OFF);
    if (process.stdin.isTTY) process.stdin.setRawMode(false);
  }
}
