// A conversation's background commands, which last from turn to turn until the conversation is unloaded.
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ToolResult } from '../../agent.ts';
import { counted, type ToolContext, ToolFailure } from '../tool.ts';
import { Job } from './job.ts';
import { startShell } from './shell-process.ts';

const MAX_RUNNING = 8;
const MAX_KEPT = 16;
/** Long enough to see a command fail at once. */
const FIRST_LOOK_SECONDS = 0.5;
const SHOWN_COMMAND = 200;

export class Jobs {
  readonly folder: string;
  readonly #jobs = new Map<number, Job>();

  constructor(conversationFolder: string, unloaded: AbortSignal) {
    this.folder = join(conversationFolder, 'jobs');
    unloaded.addEventListener('abort', () => {
      for (const job of this.#jobs.values()) void job.stop();
    });
  }

  async start(command: string, timeout: number | undefined, context: ToolContext): Promise<ToolResult> {
    if ([...this.#jobs.values()].filter((job) => job.isRunning).length >= MAX_RUNNING) {
      throw new ToolFailure(`${MAX_RUNNING} jobs are running, which is the limit: stop one first.`);
    }
    const id = this.#nextId();
    writeFileSync(this.#logPath(id), '', { mode: 0o600 });
    const job = new Job(command, await startShell(command, context), this.#logPath(id), context.settings);
    this.#jobs.set(id, job);
    if (timeout) {
      const timer = setTimeout(() => job.stop(`timed out after ${timeout} s`), timeout * 1000);
      void job.ended.then(() => clearTimeout(timer));
    }
    return this.read(id, FIRST_LOOK_SECONDS, context.signal);
  }

  async read(id: number, waitSeconds: number, signal: AbortSignal): Promise<ToolResult> {
    const job = this.#find(id);
    const over = new AbortController();
    const waited = sleep(waitSeconds * 1000, undefined, { signal: AbortSignal.any([signal, over.signal]) });
    await Promise.race([job.ended, waited.catch(() => {})]);
    over.abort();
    job.endReported = !job.isRunning;
    const text = `${job.read().replace(/\n$/, '') || '[No new output.]'}\n[Job ${id} ${job.state}.]`;
    return { status: 'ok', text, summary: `job ${id} ${job.isRunning ? 'is running' : job.state}` };
  }

  async stop(id: number, signal: AbortSignal): Promise<ToolResult> {
    await this.#find(id).stop();
    return this.read(id, 0, signal);
  }

  list(): ToolResult {
    const lines = [...this.#jobs].map(([id, job]) => describe(id, job));
    return { status: 'ok', text: lines.join('\n') || '[No jobs.]', summary: counted(lines.length, 'job') };
  }

  /** Describes the jobs that have ended since the model was last told. */
  takeEndings(): string[] {
    const ended = [...this.#jobs].filter(([, job]) => !job.isRunning && !job.endReported);
    for (const [, job] of ended) job.endReported = true;
    return ended.map(([id, job]) => describe(id, job));
  }

  #find(id: number): Job {
    const job = this.#jobs.get(id);
    if (job) return job;
    if (!existsSync(this.#logPath(id))) throw new ToolFailure(`There is no job ${id}: leave out the id to list them.`);
    throw new ToolFailure(
      `Job ${id} has ended, as all do when belay stops. Its last output is in ${this.#logPath(id)}`,
    );
  }

  /** Counts from the log files, so that no id in the model's history is reused. Also deletes the oldest logs. */
  #nextId(): number {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    const logs = readdirSync(this.folder).map((name) => ({ name, id: Number.parseInt(name, 10) || 0 }));
    const next = Math.max(0, ...logs.map(({ id }) => id), ...this.#jobs.keys()) + 1;
    for (const { name, id } of logs) {
      if (id === 0 || id > next - MAX_KEPT || this.#jobs.get(id)?.hasProcesses) continue;
      rmSync(join(this.folder, name), { force: true });
      this.#jobs.delete(id);
    }
    return next;
  }

  #logPath(id: number): string {
    return join(this.folder, `${id}.log`);
  }
}

function describe(id: number, { command, state }: Job): string {
  return `Job ${id} (${command.slice(0, SHOWN_COMMAND).toWellFormed()}) ${state}.`;
}
