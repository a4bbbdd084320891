// One background command, with its unread output and a log of limited size.
import { appendFileSync, existsSync, readFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@belay/wire';
import type { JobHandle } from '../../sandbox.ts';
import { HeadAndTail } from './head-and-tail.ts';
import type { ShellProcess } from './shell-process.ts';

/** At this size the log is rotated, and one older log is kept. */
const MAX_LOG_BYTES = 4 * 2 ** 20;
/** A pause between reads, so that a job that floods its output does not keep a core busy. */
const PAUSE_MS = 5;
/** How long to wait for final output after a stop. What outlasts it cannot be signalled, for example under `sudo`. */
const DRAIN_MS = 500;
const LATEST_BYTES = 8 * 1024;
const SHOWN_COMMAND = 200;

export class Job implements JobHandle {
  readonly id: number;
  readonly command: string;
  readonly ended: Promise<string>;
  /** Whether the model has been told how the job ended. */
  endReported = false;
  readonly #shell: ShellProcess;
  readonly #log: string;
  #unread = new HeadAndTail();
  #logged = 0;
  #cause: string | undefined;
  #ending: string | undefined;

  constructor(id: number, command: string, shell: ShellProcess, log: string, timeout: number | undefined) {
    this.id = id;
    this.command = command.slice(0, SHOWN_COMMAND).toWellFormed();
    this.#shell = shell;
    this.#log = log;
    const cancel = timeout
      ? shell.afterRunning(timeout, () => void this.stop(`timed out after ${timeout} s`))
      : undefined;
    this.ended = this.#follow().finally(cancel);
  }

  get isRunning(): boolean {
    return this.#ending === undefined;
  }

  /** Also true for a job that has ended but left a daemon running. */
  get hasProcesses(): boolean {
    return this.#shell.watcher.isWatching;
  }

  /** A phrase that completes "Job 3 ...". */
  get state(): string {
    // A sandbox has process ids of its own.
    return this.#ending ?? (this.#shell.sandboxed ? 'is running' : `is running as process group ${this.#shell.pid}`);
  }

  describe(): string {
    return `Job ${this.id} (${this.command}) ${this.state}.`;
  }

  takeNews(): string | undefined {
    if (this.isRunning || this.endReported || this.#cause?.startsWith('was stopped')) return undefined;
    this.endReported = true;
    return this.describe();
  }

  /** Returns what the model has not yet seen. */
  read(): string {
    const text = this.#unread.text(() => `The latest output is in ${this.#log}`);
    this.#unread = new HeadAndTail();
    return text;
  }

  readLatestOutput(): string {
    const read = (path: string): Buffer => (existsSync(path) ? readFileSync(path) : Buffer.alloc(0));
    return Buffer.concat([read(`${this.#log}.old`), read(this.#log)])
      .subarray(-LATEST_BYTES)
      .toString();
  }

  async stop(cause = 'was stopped'): Promise<void> {
    if (this.isRunning) this.#cause ??= cause;
    await this.#shell.watcher.end();
    await Promise.race([this.ended, sleep(DRAIN_MS, undefined, { ref: false })]);
    this.#shell.close();
    await this.ended;
  }

  async #follow(): Promise<string> {
    try {
      await this.#shell.follow((bytes) => {
        this.#unread.add(bytes);
        this.#save(bytes);
        return sleep(PAUSE_MS);
      });
      const status = await this.#shell.exited;
      this.#ending = this.#cause ?? `ended with exit status ${status}`;
      this.#shell.watcher.leaderExited();
    } catch (error) {
      this.#ending = `failed (${messageOf(error)})`;
      void this.#shell.watcher.end();
    }
    this.#shell.close();
    return this.#ending;
  }

  #save(bytes: Buffer): void {
    try {
      this.#logged += bytes.length;
      if (this.#logged > MAX_LOG_BYTES) {
        this.#logged = bytes.length;
        renameSync(this.#log, `${this.#log}.old`);
      }
      appendFileSync(this.#log, bytes, { mode: 0o600 });
    } catch {
      // If the disk is full, the log is lost but the job keeps running.
    }
  }
}
