// Runs a conversation's turns, one at a time: takes each message from the queue, and sees its turn to an end.
import type { Agent, Environment, TurnOutcome } from '@belay/agent';
import { head, nameOf, type Queued, without } from '@belay/conversation';
import type { Answer } from '@belay/guard';
import { Alarm, type Clock, messageOf, Refusal } from '@belay/wire';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';
import { Calls } from './calls.ts';
import type { Checkpoint } from './checkpoint.ts';
import { PolicyNotices } from './policy-notices.ts';
import { reap } from './reap.ts';
import { Run } from './run.ts';
import { Steps } from './steps.ts';
import { Timeouts } from './timeouts.ts';

const MAX_CRASHES = 3;
/** An agent has this long to heed a stop. Its tools get 3 s. */
const STOP_MS = 4_000;
const STORE_RETRY_MS = 5_000;
const TITLE_LENGTH = 80;

export interface TurnsOptions {
  readonly transcript: Transcript;
  readonly ledger: Ledger;
  readonly agent: Agent;
  readonly checkpoint: Checkpoint;
  readonly clock: Clock;
  readonly folder: string;
  settings(): Environment;
  /** False while the engine is making way for a newer one. */
  mayStart(): boolean;
  /** The store is refusing, so the transcript cannot say so. */
  trouble(sentence: string): void;
}

type Ending = { readonly outcome: 'done' | 'stopped' | 'failed'; readonly sentence?: string };

export class Turns {
  readonly #options: TurnsOptions;
  readonly #transcript: Transcript;
  readonly #calls: Calls;
  readonly #steps: Steps;
  readonly #notices: PolicyNotices;
  readonly #timeouts: Timeouts;
  readonly #retry: Alarm;
  readonly #stopping: Alarm;
  #run: Run | undefined;
  #working: Promise<unknown> = Promise.resolve();

  constructor(options: TurnsOptions) {
    this.#options = options;
    this.#transcript = options.transcript;
    const { transcript, ledger, checkpoint, clock } = options;
    this.#calls = new Calls(transcript, ledger, checkpoint, (error) => options.trouble(messageOf(error)));
    this.#notices = new PolicyNotices(transcript);
    this.#timeouts = new Timeouts(transcript, clock, (id, answer) => this.#guarded(() => this.answer(id, answer)));
    this.#steps = new Steps(transcript, ledger);
    this.#retry = new Alarm(clock, () => this.resume());
    this.#stopping = new Alarm(clock, () => this.#guarded(() => this.#end({ outcome: 'stopped' })));
  }

  /** Picks up from the store: a turn that was left open goes on, and then the queue does. */
  resume(): void {
    this.#guarded(() => {
      reap(this.#options.ledger.processes());
      this.#calls.settle(!this.#transcript.status.turn);
      if (this.#transcript.status.turn) this.#transcript.commit(() => this.#recover());
      else this.advance();
      this.#timeouts.review();
    });
  }

  /** Starts the next turn, if one may start. */
  advance(): void {
    const transcript = this.#transcript;
    const { turn, held, queue } = transcript.status;
    const next = queue[0];
    if (turn || held || !next || !this.#options.mayStart()) return;
    transcript.commit(() => {
      const { id, at } = this.#take(next);
      transcript.set({ turn: { id, at, step: transcript.nextId, crashes: 0 } });
      transcript.afterCommit(() => this.#start());
    });
  }

  /** Puts the model that the next step would use in the status. */
  showModel(): void {
    const transcript = this.#transcript;
    try {
      const model = this.#options.agent.model(this.#settings());
      if (model !== transcript.status.model) transcript.commit(() => transcript.set({ model }), 'lazy');
    } catch (error) {
      // A bad config or a full disk is reported by the turn that it stops.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  answer(question: number, answer: Answer): void {
    if (this.#calls.answer(question, answer)) this.#transcript.afterCommit(() => this.#run?.wake());
  }

  /** Does nothing unless `id` is the running turn. */
  stop(id: number): void {
    const transcript = this.#transcript;
    const { turn, queue } = transcript.status;
    if (turn?.id !== id || turn.stopping) return;
    transcript.commit(() => {
      transcript.set({ turn: { ...turn, stopping: true }, held: queue.length > 0 });
      this.#calls.closeUnstarted();
      transcript.afterCommit(() => {
        this.#stopping.set(STOP_MS);
        this.#run?.abort();
      });
    });
  }

  /** The store has refused. The turn is dropped as in a crash, and taken up again when there may be room. */
  interrupt(error: unknown): void {
    void this.suspend();
    this.#options.trouble(messageOf(error));
    this.#retry.set(STORE_RETRY_MS);
  }

  /** Leaves the turn open in the store. Resolves when the agent and its tools have ended. */
  suspend(): Promise<unknown> {
    this.#retry.clear();
    this.#stopping.clear();
    this.#timeouts.clear();
    this.#run?.abandon();
    this.#run = undefined;
    return this.#working;
  }

  /** Resolves when the agent has returned from its current run. */
  get working(): Promise<unknown> {
    return this.#working;
  }

  #take({ id, device, body, files }: Queued, turn?: number): { readonly id: number; readonly at: number } {
    const transcript = this.#transcript;
    const text = transcript.expand(body);
    const entry = transcript.append({ kind: 'message', message: id, device, body: transcript.clip(text), files, turn });
    transcript.set({ queue: without(transcript.status.queue, [id]) });
    this.#options.ledger.remember({ kind: 'prompt', text, files: files ?? [] });
    const gist = text.trim() || (files ?? []).map(nameOf).join(', ');
    this.#options.ledger.took(id, head(head(gist, 1000).replace(/\s+/g, ' '), TITLE_LENGTH), entry.at);
    return entry;
  }

  #steer(): boolean {
    const { turn, queue } = this.#transcript.status;
    const steering = queue.filter((message) => message.steer);
    if (!turn || steering.length === 0) return false;
    this.#transcript.commit(() => {
      for (const message of steering) this.#take(message, turn.id);
    });
    return true;
  }

  #recover(): void {
    const transcript = this.#transcript;
    const { turn, calls } = transcript.status;
    if (!turn) return;
    // Waiting for a person is not work that a crash can have interrupted.
    const atRest = calls.length > 0 && !calls.some((call) => call.started);
    if (turn.stopping) {
      this.#end({ outcome: 'stopped' });
    } else if (!atRest && turn.crashes + 1 >= MAX_CRASHES) {
      const sentence = `The turn was interrupted ${MAX_CRASHES} times, so it has stopped: send a message to go on.`;
      this.#end({ outcome: 'failed', sentence });
    } else {
      if (!atRest) {
        transcript.set({ turn: { ...turn, crashes: turn.crashes + 1 } });
        this.#steps.cut('remember');
        this.#calls.closeStarted();
        transcript.append({ kind: 'notice', tone: 'info', sentence: 'The engine was interrupted. The turn goes on.' });
      }
      transcript.afterCommit(() => this.#start());
    }
  }

  #start(): void {
    const run: Run = new Run({
      ...this.#options,
      calls: this.#calls,
      steps: this.#steps,
      settings: () => this.#settings(),
      steer: () => this.#steer(),
      notices: this.#notices,
      timeouts: this.#timeouts,
      halt: (sentence) => this.#returned(run, { status: 'failed', sentence }),
      failed: (error) => this.interrupt(error),
    });
    this.#run = run;
    this.#working = this.#work(run).then(
      (outcome) => this.#returned(run, outcome),
      (error: unknown) => {
        const storeRefused = error instanceof Refusal && !error.final;
        if (!storeRefused) this.#returned(run, { status: 'failed', sentence: messageOf(error) });
        else if (this.#run === run) this.interrupt(error);
      },
    );
  }

  async #work(run: Run): Promise<TurnOutcome> {
    this.showModel();
    const sentence = await run.obstacle();
    return sentence ? { status: 'failed', sentence } : this.#options.agent.run(run);
  }

  /** The model that a person chose for this conversation beats the settings. */
  #settings(): Environment {
    const settings = this.#options.settings();
    const { chosenModel } = this.#transcript.status;
    return chosenModel ? { ...settings, BELAY_MODEL: chosenModel } : settings;
  }

  #returned(run: Run, outcome: TurnOutcome): void {
    if (this.#run !== run) return;
    this.#guarded(() => {
      if (this.#transcript.status.turn?.stopping) this.#end({ outcome: 'stopped' });
      else
        this.#end(outcome.status === 'done' ? { outcome: 'done' } : { outcome: 'failed', sentence: outcome.sentence });
    });
  }

  #end(ending: Ending): void {
    const transcript = this.#transcript;
    this.#run?.flush();
    void this.suspend();
    transcript.commit(() => {
      const { turn, model, chosenModel, provenModel } = transcript.status;
      if (!turn) return;
      if (ending.outcome !== 'done') this.#steps.cut('remember');
      this.#calls.closeStarted();
      this.#calls.closeUnstarted();
      this.#calls.settle(true);
      transcript.append({ kind: 'end', turn: turn.id, ...ending });
      transcript.set({ turn: undefined });
      if (ending.outcome === 'failed' && chosenModel && model !== provenModel)
        transcript.set({ chosenModel: undefined });
      this.advance();
    });
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.interrupt(error);
    }
  }
}
