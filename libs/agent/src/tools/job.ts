// One command that runs in the background, with what it has printed since the model last looked, and a bounded log.
import { appendFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '@belay/home';
import { Ends } from './ends.ts';
import { printed, type ShellProcess } from './shell-process.ts';

/** There are two logs: this one and the one before. */
const MAX_LOG_BYTES = 4 * 2 ** 20;
/** Nobody is waiting for a job, so one that floods is held back, and does not keep a core busy. */
const PAUSE_MS = 5;
/** After a stop, for its last words. What holds its output open for longer is beyond a signal, as `sudo` is. */
const DRAIN_MS = 500;

export class Job {
  readonly command: string;
  readonly ended: Promise<void>;
  /** Whether the model has been told how it ended. */
  told = false;
  readonly #shell: ShellProcess;
  readonly #log: string;
  #unread = new Ends();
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

  /** True also of a job that has ended and left a daemon. */
  get hasProcesses(): boolean {
    return this.#shell.watcher.isWatching;
  }

  /** To follow the job's name in a sentence. */
  get state(): string {
    return this.#ending ?? `is running as process group ${this.#shell.pid}`;
  }

  read(): string {
    const text = this.#unread.text(() => `The latest output is in ${this.#log}`);
    this.#unread = new Ends();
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
      for await (const bytes of printed(this.#shell, settings)) {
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
      // A full disk costs the log, and not the job.
    }
  }
}
