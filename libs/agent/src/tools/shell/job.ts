// One background command, with its unread output and a log of limited size.
import { appendFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '@belay/home';
import { HeadAndTail } from './head-and-tail.ts';
import { readOutput, type ShellProcess } from './shell-process.ts';

/** At this size the log is rotated, and one older log is kept. */
const MAX_LOG_BYTES = 4 * 2 ** 20;
/** A pause between reads, so that a job that floods its output does not keep a core busy. */
const PAUSE_MS = 5;
/** How long to wait for final output after a stop. What outlasts it cannot be signalled, for example under `sudo`. */
const DRAIN_MS = 500;

export class Job {
  readonly command: string;
  readonly ended: Promise<void>;
  /** Whether the model has been told how the job ended. */
  endReported = false;
  readonly #shell: ShellProcess;
  readonly #log: string;
  #unread = new HeadAndTail();
  #logged = 0;
  #cause: string | undefined;
  #ending: string | undefined;

  constructor(command: string, shell: ShellProcess, log: string, settings: Environment) {
    this.command = command;
    this.#shell = shell;
    this.#log = log;
    this.ended = this.#follow(settings);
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
    return this.#ending ?? `is running as process group ${this.#shell.pid}`;
  }

  read(): string {
    const text = this.#unread.text(() => `The latest output is in ${this.#log}`);
    this.#unread = new HeadAndTail();
    return text;
  }

  async stop(cause = 'was stopped'): Promise<void> {
    this.#cause ??= cause;
    await this.#shell.watcher.end();
    await Promise.race([this.ended, sleep(DRAIN_MS, undefined, { ref: false })]);
    this.#shell.close();
    await this.ended;
  }

  async #follow(settings: Environment): Promise<void> {
    try {
      for await (const bytes of readOutput(this.#shell, settings)) {
        this.#unread.add(bytes);
        this.#save(bytes);
        await sleep(PAUSE_MS);
      }
      const status = await this.#shell.exited;
      this.#ending = this.#cause ?? `ended with exit status ${status}`;
      this.#shell.watcher.leaderExited();
    } catch {
      this.#ending = 'was stopped, since its output could not be read';
      void this.#shell.watcher.end();
    }
    this.#shell.close();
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
