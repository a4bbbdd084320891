// Writes down what an agent reports.
import type { AgentEvent } from '@belay/agent';
import type { Clock } from '@belay/wire';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';
import { Batcher } from './batcher.ts';
import type { Calls } from './calls.ts';
import type { Choices } from './choices.ts';
import type { Intake } from './intake.ts';
import { OutputSampler } from './output-sampler.ts';
import type { PolicyNotices } from './policy-notices.ts';
import type { Sentry } from './sentry.ts';
import type { Steps } from './steps.ts';

export interface ScribeHost {
  readonly transcript: Transcript;
  readonly ledger: Ledger;
  readonly calls: Calls;
  readonly choices: Choices;
  readonly intake: Intake;
  readonly sentry: Sentry;
  readonly notices: PolicyNotices;
  readonly steps: Steps;
  readonly clock: Clock;
  /** The store refused a write that the agent was not waiting on. */
  failed(error: unknown): void;
}

export class Scribe {
  readonly #host: ScribeHost;
  readonly #agent: string | undefined;
  readonly #batcher: Batcher;
  readonly #samplers = new Map<string, OutputSampler>();

  constructor(host: ScribeHost, agent: string | undefined) {
    this.#host = host;
    this.#agent = agent;
    this.#batcher = new Batcher(host.transcript, host.clock, (write) => this.#guarded(write));
  }

  write(event: AgentEvent): void {
    const { transcript, ledger, calls, choices, intake, steps, clock } = this.#host;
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
      case 'boundary':
        this.flush();
        this.#host.sentry.spend(event.usage?.cost ?? 0);
        steps.finish(event.type === 'step' ? event.data : undefined, event.usage);
        this.#host.notices.stepCost(event.usage?.cost ?? 0);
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
        transcript.append({ kind: 'notice', tone: event.tone ?? 'warning', sentence: event.sentence });
        break;
      case 'plan':
        this.flush();
        transcript.append({ kind: 'plan', steps: event.steps });
        break;
      case 'remember':
        ledger.transaction('synced', () => ledger.remember({ kind: 'aside', text: event.text }));
        break;
      case 'title':
        intake.entitle(event.title, 'agent');
        break;
      case 'offers': {
        const { type, model, ...offers } = event;
        // The person may have chosen another agent while this one worked.
        if (transcript.status.agent === this.#agent) choices.offer(offers, model);
        break;
      }
      case 'session':
        transcript.set({ session: event.session });
        break;
      case 'unasked':
        this.flush();
        calls.showUnasked(event.call);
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

  hurry(): void {
    this.#batcher.hurry();
  }

  flush(): void {
    this.#batcher.flush();
  }

  discard(): void {
    this.#batcher.discard();
    for (const sampler of this.#samplers.values()) sampler.close();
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
