// One background command, with its unread output and a log of limited size.
import { appendFileSync, existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import type { ProcessFamily } from '@belay/workspace/port-finder';
import type { JobHandle, SandboxedCall } from '../../sandbox.ts';
import type { Overflow } from '../output/overflow-file.ts';
import { CommandOutput } from './command-output.ts';
import { isPrompt, ReplyWatcher } from './reply-watcher.ts';
import type { ShellProcess } from './shell-process.ts';

/** At this size the log is rotated, and one older log is kept. */
const MAX_LOG_BYTES = 4 * 2 ** 20;
/** A pause between reads, so that a job that floods its output does not keep a core busy. */
const PAUSE_MS = 5;
/** How long to wait for final output after a stop. What outlasts it cannot be signalled, for example under `sudo`. */
const DRAIN_MS = 500;
/** For how many of the latest reads the output that was left out is kept. */
const KEPT_OVERFLOWS = 4;
const LATEST_BYTES = 8 * 1024;
const SHOWN_COMMAND = 200;

export interface JobOptions {
  readonly command: string;
  readonly shell: ShellProcess;
  /** The path of the log, which windows show the end of. */
  readonly log: string;
  readonly timeout: number | undefined;
  readonly settings: Environment;
}

export class Job implements JobHandle {
  readonly id: number;
  readonly command: string;
  readonly ended: Promise<string>;
  readonly family: ProcessFamily | undefined;
  /** Whether the model has been told how the job ended. */
  endReported = false;
  readonly #shell: ShellProcess;
  readonly #log: string;
  readonly #output: CommandOutput;
  #reply: ReplyWatcher | undefined;
  #isAtPrompt = false;
  #hasUnread = false;
  #reads = 0;
  #logged = 0;
  #cause: string | undefined;
  #ending: string | undefined;

  constructor(id: number, { command, shell, log, timeout, settings }: JobOptions) {
    this.id = id;
    this.command = command.slice(0, SHOWN_COMMAND).toWellFormed();
    this.#shell = shell;
    this.family = shell.sandboxed && process.platform === 'linux' ? undefined : { leader: shell.pid, mark: shell.mark };
    this.#log = log;
    this.#output = new CommandOutput(this.#nextOverflow(), settings, (text) => this.#save(Buffer.from(text)));
    const cancel = timeout
      ? shell.afterRunning(timeout, () => void this.stop(`timed out after ${timeout} s`))
      : undefined;
    this.ended = this.#follow().finally(cancel);
  }

  get isRunning(): boolean {
    return this.#ending === undefined;
  }

  get isInteractive(): boolean {
    return this.#shell.keyboard !== undefined;
  }

  /** What it may do in the sandbox. Undefined if it runs outside. */
  get call(): SandboxedCall | undefined {
    return this.#shell.call;
  }

  /** Also true for a job that has ended but left a daemon running. */
  get hasProcesses(): boolean {
    return this.#shell.watcher.isWatching;
  }

  /** A phrase that completes "Job 3 ...". */
  get state(): string {
    // A sandbox has process ids of its own.
    if (this.#isAtPrompt && this.isRunning) return 'is running, and seems to wait for input';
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
    this.#hasUnread = false;
    return this.#output.take(this.#nextOverflow());
  }

  /**
   * Types into an interactive job, and resolves when it has replied, the job has ended or the time is up. With
   * `isPatient`, only a prompt counts as a reply.
   */
  async wait(seconds: number, signal: AbortSignal, { keystrokes = '', isPatient = true } = {}): Promise<void> {
    const reply = new ReplyWatcher(isPatient || this.#isAtPrompt);
    this.#reply = reply;
    if (keystrokes) this.#shell.keyboard?.write(keystrokes);
    else if (this.#hasUnread) reply.noteOutput(this.#output.currentLine);
    const over = new AbortController();
    const waited = sleep(seconds * 1000, undefined, { signal: AbortSignal.any([signal, over.signal]) });
    await Promise.race([this.ended, reply.replied, waited.catch(() => {})]);
    over.abort();
    reply.cancel();
    this.#reply = undefined;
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
        this.#add(bytes);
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
    this.#output.finish();
    return this.#ending;
  }

  #add(bytes: Buffer): void {
    this.#output.add(bytes);
    if (!this.isInteractive || bytes.length === 0) return;
    this.#hasUnread = true;
    this.#isAtPrompt = isPrompt(this.#output.currentLine);
    this.#reply?.noteOutput(this.#output.currentLine);
  }

  #nextOverflow(): Overflow {
    rmSync(this.#overflowPath(this.#reads - KEPT_OVERFLOWS), { force: true });
    const advice = `The latest output is in ${this.#log}, and that before it in ${this.#log}.old.`;
    return { path: this.#overflowPath(++this.#reads), maxMiB: MAX_LOG_BYTES / 2 ** 20, advice };
  }

  /** Named after the log, so that it is deleted with it. */
  #overflowPath(read: number): string {
    return `${this.#log}.${read}.txt`;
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
