// One run of the agent over a turn, from its start or from a crash. This is the agent's whole view of the engine.
import type { AgentEvent, Environment, Memo, ToolCall, Turn } from '@belay/agent';
import { type Policy, SPEND_RULE } from '@belay/guard';
import type { Clock } from '@belay/wire';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';
import { Batcher } from './batcher.ts';
import type { Calls } from './calls.ts';
import type { Checkpoint } from './checkpoint.ts';
import { OutputSampler } from './output-sampler.ts';
import type { PolicyNotices } from './policy-notices.ts';
import type { Steps } from './steps.ts';
import type { Timeouts } from './timeouts.ts';

export interface RunHost {
  readonly transcript: Transcript;
  readonly ledger: Ledger;
  readonly calls: Calls;
  readonly checkpoint: Checkpoint;
  readonly notices: PolicyNotices;
  readonly timeouts: Timeouts;
  readonly steps: Steps;
  readonly clock: Clock;
  readonly folder: string;
  settings(): Environment;
  steer(): boolean;
  /** Ends the turn as failed. */
  halt(sentence: string): void;
  /** The store refused a write that the agent was not waiting on. */
  failed(error: unknown): void;
}

export class Run implements Turn {
  readonly #host: RunHost;
  readonly #abort = new AbortController();
  readonly #batcher: Batcher;
  readonly #samplers = new Map<string, OutputSampler>();
  /** Calls that were open when the run began. One of them may be denied before the agent comes back to it. */
  readonly #inherited: Set<string>;
  #waiters: (() => void)[] = [];
  #policies: readonly Policy[] = [];
  #over = false;

  constructor(host: RunHost) {
    this.#host = host;
    this.#batcher = new Batcher(host.transcript, host.clock, (write) => this.#guarded(write));
    this.#inherited = new Set(host.transcript.status.calls.map((call) => call.id));
  }

  get conversation(): string {
    return this.#host.ledger.id;
  }

  get workspace(): string {
    return this.#host.ledger.workspace;
  }

  get folder(): string {
    return this.#host.folder;
  }

  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  settings(): Environment {
    return this.#host.settings();
  }

  history(): Iterable<Memo> {
    return this.#host.ledger.history();
  }

  steer(): boolean {
    if (this.signal.aborted) return false;
    this.flush();
    return this.#host.steer();
  }

  /** Why the agent may not begin, if the money is spent. A call that is still open comes to the guard by itself. */
  async obstacle(): Promise<string | undefined> {
    const { checkpoint, notices } = this.#host;
    const policies = await checkpoint.policies();
    if (this.signal.aborted || this.#inherited.size > 0) return undefined;
    notices.review(policies);
    return checkpoint.overspent(policies)?.sentence;
  }

  async permit(call: ToolCall): Promise<boolean> {
    const { calls, checkpoint, notices, timeouts } = this.#host;
    if (this.signal.aborted) return false;
    this.flush();
    let shown = this.#inherited.has(call.id);
    if (shown) calls.closeIfChanged(call);
    for (;;) {
      // Read again after each answer, so that a policy edited while the question waited still denies.
      this.#policies = await checkpoint.policies();
      const open = calls.find(call.id);
      if (this.signal.aborted || (shown && (!open || open.started))) return false;
      if (open && calls.isAsking(open)) {
        await new Promise<void>((resolve) => this.#waiters.push(resolve));
        continue;
      }
      notices.review(this.#policies);
      const { decision, rule, sentence } = calls.submit(call, this.#policies);
      shown = true;
      timeouts.review();
      // The model would go on to spend more on hearing the denial.
      if (rule === SPEND_RULE) this.#host.halt(sentence);
      if (decision !== 'ask') return decision === 'allow';
    }
  }

  hides(path: string): boolean {
    return this.#host.checkpoint.hides(path, this.#policies);
  }

  report(event: AgentEvent): void {
    if (this.#over) return;
    const { transcript, ledger, calls, steps, clock } = this.#host;
    switch (event.type) {
      case 'text':
      case 'thought':
        this.#batcher.add({ kind: 'reply', text: event.text, thought: event.type === 'thought' || undefined });
        break;
      case 'output':
        this.#samplerFor(event.call)?.add(event.text);
        break;
      case 'spawned':
        // A power loss ends the process too, so this needs no wait for the disk.
        ledger.transaction('lazy', () => ledger.addProcess(event.call, { pid: event.pid, started: clock.now() }));
        break;
      case 'step':
        this.flush();
        this.#host.checkpoint.spend(event.usage.cost);
        steps.finish(event.data, event.usage);
        this.#host.notices.stepCost(event.usage.cost);
        break;
      case 'retry':
        this.flush();
        transcript.commit(() => {
          steps.cut('forget');
          transcript.append({ kind: 'notice', tone: 'warning', sentence: event.sentence });
        });
        break;
      case 'notice':
        this.flush();
        transcript.append({ kind: 'notice', tone: 'warning', sentence: event.sentence });
        break;
      case 'result': {
        this.#samplers.get(event.call)?.close();
        this.#samplers.delete(event.call);
        this.flush();
        const call = calls.find(event.call);
        if (call) calls.close(call, event.result);
      }
    }
  }

  /** A question has been answered or closed. */
  wake(): void {
    for (const resolve of this.#waiters.splice(0)) resolve();
  }

  flush(): void {
    this.#batcher.flush();
  }

  /** Asks the agent to stop. What it still reports is kept. */
  abort(): void {
    this.#abort.abort();
    this.wake();
  }

  /** From here on nothing that the agent does is written, as if the engine had crashed. */
  abandon(): void {
    this.#over = true;
    this.#batcher.discard();
    for (const sampler of this.#samplers.values()) sampler.close();
    this.abort();
  }

  #samplerFor(id: string): OutputSampler | undefined {
    const call = this.#host.calls.find(id)?.entry;
    if (call !== undefined && !this.#samplers.has(id)) {
      const show = (text: string): void => this.#guarded(() => this.#batcher.add({ kind: 'output', call, text }));
      this.#samplers.set(id, new OutputSampler(this.#host.clock, show));
    }
    return this.#samplers.get(id);
  }

  #guarded(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#host.failed(error);
    }
  }
}
