// One run of the agent over a turn, from its start or from a crash. This is the agent's whole view of the engine.
import { existsSync } from 'node:fs';
import type { AgentEvent, FileWrite, HistoryItem, KeptWrite, OutsideTurn, Task, ToolCall } from '@belay/agent';
import { NOT_RUN } from '@belay/agent/unfinished';
import type { Status } from '@belay/conversation';
import { type Policy, SPEND_RULE } from '@belay/guard';
import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import { withSecrets } from '@belay/workspace';
import type { Crew } from './crew.ts';
import { NOT_SHOWN } from './privacy.ts';
import { recap } from './recap.ts';
import { Scribe, type ScribeHost } from './scribe.ts';
import type { Timeouts } from './timeouts.ts';

export interface RunHost extends ScribeHost, Pick<Crew, 'recorder'> {
  readonly timeouts: Timeouts;
  readonly folder: string;
  readonly unloaded: AbortSignal;
  environment(): Environment | undefined;
  /** Ends the turn as failed. */
  halt(sentence: string): void;
}

export class Run implements OutsideTurn {
  readonly id: number;
  readonly gist: string;
  readonly task: Task | undefined;
  /** The outside agent's name, if it has one. */
  readonly agent: string | undefined;
  readonly unloaded: AbortSignal;
  readonly #host: RunHost;
  readonly #abort = new AbortController();
  readonly #scribe: Scribe;
  /** Calls that were open when the run began. One of them may be denied before the agent comes back to it. */
  readonly #inherited: Set<string>;
  /** Calls that have come to `permit` and have no result. An outside agent may give one up at any moment. */
  readonly #wanted = new Set<string>();
  /** Calls whose results the transcript must not hold. */
  readonly #private = new Set<string>();
  #waiters: (() => void)[] = [];
  #policies: readonly Policy[] = [];
  #recording: Promise<void> = Promise.resolve();
  #hasFoundSecrets = false;
  #over = false;

  constructor(host: RunHost, { id, gist = '', task, agent }: NonNullable<Status['turn']>) {
    this.id = id;
    this.gist = gist;
    this.task = task;
    this.agent = agent;
    this.unloaded = host.unloaded;
    this.#host = host;
    this.#scribe = new Scribe(host, agent);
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

  get hasPolicy(): boolean {
    return this.#policies.length > 0;
  }

  settings(): Environment {
    const { choices, sentry } = this.#host;
    if (!this.#hasFoundSecrets) sentry.secrets.search();
    this.#hasFoundSecrets = true;
    return withSecrets(choices.settings(), sentry.secrets.values());
  }

  history(): Iterable<HistoryItem> {
    return this.#host.ledger.history();
  }

  state(): ReturnType<OutsideTurn['state']> {
    const { agent, chosenModel, offers, session } = this.#host.transcript.status;
    return agent === this.agent ? { model: chosenModel, mode: offers?.mode, session } : { session };
  }

  environment(): Environment | undefined {
    return this.#host.environment();
  }

  recap(part: 'earlier' | 'this turn'): string {
    const { transcript } = this.#host;
    return part === 'earlier' ? recap(transcript, 0, this.id) : recap(transcript, this.id + 1);
  }

  steer(): boolean {
    if (this.signal.aborted) return false;
    this.flush();
    return this.#host.intake.steer();
  }

  /** Why the agent may not begin, if the money is spent. A call that is still open comes to the guard by itself. */
  async obstacle(): Promise<string | undefined> {
    const { sentry, notices } = this.#host;
    const policies = await sentry.policies();
    this.#policies = policies;
    if (this.signal.aborted || this.#inherited.size > 0) return undefined;
    notices.review(policies);
    return sentry.overspent(policies)?.sentence;
  }

  async permit(call: ToolCall): Promise<boolean> {
    const isAllowed = await this.#decide(this.#screened(call));
    // An outside agent goes on to change what it likes, whatever the answer.
    if (this.agent && !this.signal.aborted) await this.beforeChange();
    if (!isAllowed) return false;
    if (call.action.kind !== 'none' && !existsSync(this.workspace)) {
      const text = `The workspace ${this.workspace} has been moved or deleted: put it back, or open belay where it now is.`;
      this.report({ type: 'result', call: call.id, result: { status: 'failed', text } });
      this.#host.halt(text);
      return false;
    }
    if (this.signal.aborted) this.report({ type: 'result', call: call.id, result: NOT_RUN });
    return !this.signal.aborted;
  }

  beforeChange(): Promise<void> {
    return this.#record('beforeChange');
  }

  afterChange(): Promise<void> {
    return this.#record('afterChange');
  }

  afterTurn(): Promise<void> {
    return this.#record('afterTurn');
  }

  async keep(write: FileWrite): Promise<KeptWrite | undefined> {
    return this.#host.recorder?.keep(this, write);
  }

  /** One at a time, since an outside agent may ask several things at once. A failure is a notice. */
  #record(moment: 'beforeChange' | 'afterChange' | 'afterTurn'): Promise<void> {
    const record = async (): Promise<void> => {
      try {
        if (!this.#over) await this.#host.recorder?.[moment](this);
      } catch (error) {
        this.report({ type: 'notice', sentence: messageOf(error) });
      }
    };
    this.#recording = this.#recording.then(record, record);
    return this.#recording;
  }

  #screened(original: ToolCall): ToolCall {
    const { call, isPrivate } = this.#host.sentry.screen(original, () => this.settings());
    // The built-in agent's result for a write says only how many lines changed.
    if (isPrivate && (this.agent || call.action.kind === 'read')) this.#private.add(call.id);
    return call;
  }

  async #decide(call: ToolCall): Promise<boolean> {
    const { calls, sentry, notices, timeouts } = this.#host;
    if (this.signal.aborted) return false;
    this.flush();
    this.#wanted.add(call.id);
    // What changes while an outside agent only waits for an answer is the person's (W2).
    const isBusy = this.#host.transcript.status.calls.some(({ id, started }) => started && id !== call.id);
    if (this.agent && !isBusy) await this.afterChange();
    let shown = this.#inherited.has(call.id);
    if (shown) calls.closeIfChanged(call);
    for (;;) {
      // Read again after each answer, so that a policy edited while the question waited still denies.
      this.#policies = await sentry.policies();
      const open = calls.find(call.id);
      if (this.signal.aborted || !this.#wanted.has(call.id) || (shown && (!open || open.started))) return false;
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
    return this.#host.sentry.hides(path, this.#policies);
  }

  report(event: AgentEvent): void {
    const lasting = event.type === 'title' || event.type === 'offers';
    if (lasting ? this.unloaded.aborted : this.#over) return;
    if (event.type === 'unasked') this.#scribe.write({ ...event, call: this.#screened(event.call) });
    else if (event.type === 'result' && this.#private.delete(event.call) && event.result.status === 'ok') {
      this.#scribe.write({ ...event, result: { ...event.result, shown: NOT_SHOWN } });
    } else this.#scribe.write(event);
    if (event.type === 'result' && this.#wanted.delete(event.call)) this.wake();
  }

  /** A question has been answered or closed. */
  wake(): void {
    for (const resolve of this.#waiters.splice(0)) resolve();
  }

  hurry(): void {
    this.#scribe.hurry();
  }

  flush(): void {
    this.#scribe.flush();
  }

  /** Asks the agent to stop. What it still reports is kept. */
  abort(): void {
    this.#abort.abort();
    this.wake();
  }

  /** From here on nothing that the agent does is written, as if the engine had crashed. */
  abandon(): void {
    this.#over = true;
    this.#scribe.discard();
    this.abort();
  }
}
