// Lists what an agent runs in the background as the conversation's jobs, which keep the conversation loaded.
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { OutsideTurn } from '@belay/agent';
import { head, tail } from '@belay/conversation';
import { redact } from '@belay/workspace';
import type { ProcessFamily } from '@belay/workspace/port-finder';
import { readTerminal } from './describe-call.ts';
import type { Signal } from './signals.ts';

const COMMAND_LENGTH = 200;
const OUTPUT_LENGTH = 16 * 1024;
/** An agent may start a command before it reports the call. */
const REPORT_LAG_MS = 1_000;
const NO_OUTPUT = 'The agent has passed on no output from this job.';
const ENDINGS: Readonly<Record<string, string>> = { completed: 'ended', failed: 'failed', stopped: 'was stopped' };

interface Job {
  /** A `call` is a tool call that outlasted its turn, as Codex's do. A `task` is one that Claude lists. */
  readonly kind: 'call' | 'task';
  output: string;
  end(ending: string): void;
}

interface JobOwner {
  /** The agent's process. */
  readonly pid: number | undefined;
  /** The latest turn, which accepts jobs even after it has ended. */
  turn(): OutsideTurn;
  /** Resolves once the agent's process has ended, and its jobs with it. No agent lets belay stop just one. */
  close(): Promise<unknown>;
}

export class BackgroundJobs {
  readonly #owner: JobOwner;
  /** By the agent's own id. */
  readonly #running = new Map<string, Job>();
  /** The processes that may be a job's. No agent says which of them belong to which job. */
  #family: ProcessFamily | undefined;

  constructor(owner: JobOwner) {
    this.#owner = owner;
  }

  get isAnyRunning(): boolean {
    return this.#running.size > 0;
  }

  /** What ran before the first call is no job's: the agent itself, and its MCP servers. */
  noteToolCall(): void {
    const { pid } = this.#owner;
    if (pid !== undefined) this.#family ??= { leader: pid, since: Date.now() - REPORT_LAG_MS };
  }

  /** Takes over a command that is still running at the end of its turn. Returns the job's id. */
  adopt(toolCallId: string, command: string): number {
    return this.#start('call', toolCallId, command);
  }

  /** Returns false unless the update is about an adopted call. */
  update({ toolCallId, status, _meta }: ToolCallUpdate): boolean {
    const job = this.#running.get(toolCallId);
    if (!job) return false;
    const { output = '', exit } = readTerminal(_meta);
    job.output = tail(job.output + output, OUTPUT_LENGTH);
    if (status === 'completed' || status === 'failed') job.end(describeEnding(status, exit));
    return true;
  }

  signal(signal: Signal): void {
    if (signal.type === 'task-ended') this.#running.get(signal.id)?.end(describeEnding(signal.status, signal.exit));
    if (signal.type !== 'tasks') return;
    const listed = new Set(signal.tasks.map(({ id }) => id));
    for (const [id, job] of this.#running) if (job.kind === 'task' && !listed.has(id)) job.end('ended');
    for (const { id, description } of signal.tasks) if (!this.#running.has(id)) this.#start('task', id, description);
  }

  /** Call this when the agent's process has ended. */
  endAll(): void {
    for (const job of this.#running.values()) job.end("ended with the agent's process");
  }

  #start(kind: Job['kind'], key: string, command: string): number {
    this.noteToolCall();
    const turn = this.#owner.turn();
    const id = turn.nextJobId();
    const settings = turn.settings();
    const { promise: ended, resolve } = Promise.withResolvers<string>();
    const job: Job = {
      kind,
      output: '',
      end: (ending) => {
        this.#running.delete(key);
        resolve(ending);
      },
    };
    this.#running.set(key, job);
    const stop = async (cause: string): Promise<void> => {
      if (this.#running.get(key) !== job) return;
      job.end(cause);
      await this.#owner.close();
    };
    turn.report({
      type: 'job',
      job: {
        id,
        command: head(redact(command, settings).replace(/\s+/g, ' '), COMMAND_LENGTH),
        ended,
        family: this.#family,
        takeNews: () => undefined,
        readLatestOutput: () => redact(job.output, settings) || NO_OUTPUT,
        stop,
      },
    });
    return id;
  }
}

const describeEnding = (status: string, exit: number | undefined): string =>
  exit === undefined ? (ENDINGS[status] ?? 'ended') : `exited with status ${exit}`;
