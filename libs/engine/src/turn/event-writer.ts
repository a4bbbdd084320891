// Writes the events that an agent reports to the transcript and to the agent's history.
import type { AgentEvent } from '@belay/agent';
import type { Entry } from '@belay/conversation';
import { setTitle } from '../conversation/title.ts';
import { OutputSampler } from './output-sampler.ts';
import { addCost, cutStep, finishStep } from './record-model-call.ts';
import { updatePlan } from './record-plan.ts';
import { TextBatcher } from './text-batcher.ts';
import type { CallingTurn } from './tool-calls.ts';
import type { TurnContext } from './turn-context.ts';

export class EventWriter {
  /** What the turn changed, which is written with its end. */
  changes: Entry<'end'>['changes'];
  readonly #context: TurnContext;
  readonly #turn: CallingTurn;
  readonly #onStoreFailure: (error: unknown) => void;
  readonly #batcher: TextBatcher;
  readonly #samplers = new Map<string, OutputSampler>();

  /** `onStoreFailure` gets the errors of delayed writes. Any other write throws to the agent that reported it. */
  constructor(context: TurnContext, turn: CallingTurn, onStoreFailure: (error: unknown) => void) {
    this.#context = context;
    this.#turn = turn;
    this.#onStoreFailure = onStoreFailure;
    this.#batcher = new TextBatcher(context.transcript, context.clock, (write) => this.#catchFailure(write));
  }

  write(event: AgentEvent): void {
    const { transcript, store, calls, guard, selection, jobs, clock } = this.#context;
    switch (event.type) {
      case 'text':
      case 'thought':
        this.#batcher.add({ kind: 'reply', text: event.text, thought: event.type === 'thought' || undefined });
        break;
      case 'output':
        this.#getSampler(event.call)?.add(event.text);
        break;
      case 'spawned':
        // A power loss ends the process too, so this write need not wait for the disk.
        store.transaction('lazy', () => store.addProcess(event.call, { pid: event.pid, started: clock.now() }));
        break;
      case 'step':
      case 'boundary':
        this.flush();
        guard.spend(event.usage?.cost ?? 0);
        finishStep(this.#context, event.type === 'step' ? event.data : undefined, event.usage);
        guard.warnIfUnpriced(event.usage?.cost ?? 0);
        break;
      case 'retry':
        this.flush();
        transcript.commit(() => {
          cutStep(this.#context, 'forget');
          transcript.append({ kind: 'notice', tone: 'warning', sentence: event.sentence });
        });
        break;
      case 'notice':
        this.flush();
        transcript.append({ kind: 'notice', tone: event.tone ?? 'warning', sentence: event.sentence });
        break;
      case 'plan':
        this.flush();
        updatePlan(transcript, event.steps);
        break;
      case 'remember': {
        const { type, ...aside } = event;
        store.transaction('synced', () => store.addHistory({ kind: 'aside', ...aside }));
        break;
      }
      case 'title':
        setTitle(transcript, store, event.title, 'agent');
        break;
      case 'cost':
        guard.spend(event.cost);
        addCost(transcript, event.cost);
        break;
      case 'changes':
        this.changes = event.changes;
        break;
      case 'lines':
        transcript.commit(() => transcript.set({ lines: { added: event.added, removed: event.removed } }), 'lazy');
        break;
      case 'offers': {
        const { type, model, ...offers } = event;
        // The user may have chosen another agent while this one was working.
        if (transcript.status.agent === this.#turn.agent) selection.setOffers(offers, model);
        break;
      }
      case 'chosen':
        if (transcript.status.agent !== this.#turn.agent) break;
        if (event.model) selection.chooseModel(event.model);
        if (event.thinking) selection.chooseThinking(event.thinking);
        break;
      case 'silence': {
        const { turn } = transcript.status;
        if (turn) transcript.commit(() => transcript.set({ turn: { ...turn, silentSince: event.since } }), 'lazy');
        break;
      }
      case 'job':
        jobs.add(event.job);
        break;
      case 'start':
        transcript.commit(() => transcript.set({ start: event.facts }), 'lazy');
        break;
      case 'session':
        transcript.set({ session: event.session });
        break;
      case 'unasked':
        this.flush();
        calls.showUnasked(event.call, this.#turn);
        break;
      case 'result':
        this.#samplers.get(event.call)?.close();
        this.#samplers.delete(event.call);
        this.flush();
        calls.finish(event.call, event.result);
    }
  }

  /** Writes buffered text without waiting for the next batch, for a window that has just reconnected. */
  skipPause(): void {
    this.#batcher.skipPause();
  }

  whenTextIsDue(run: () => void): void {
    this.#batcher.whenDue(run);
  }

  flush(): void {
    this.#batcher.flush();
  }

  discard(): void {
    this.#batcher.discard();
    for (const sampler of this.#samplers.values()) sampler.close();
  }

  #getSampler(id: string): OutputSampler | undefined {
    const call = this.#context.calls.find(id)?.entry;
    if (call !== undefined && !this.#samplers.has(id)) {
      const show = (text: string): void => this.#catchFailure(() => this.#batcher.add({ kind: 'output', call, text }));
      this.#samplers.set(id, new OutputSampler(this.#context.clock, show));
    }
    return this.#samplers.get(id);
  }

  #catchFailure(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.#onStoreFailure(error);
    }
  }
}
