// Runs a conversation's turns, one at a time: takes each message from the queue, and sees its turn to an end.

import type { TurnOutcome } from '@belay/agent';
import { nextToStart } from '@belay/conversation';
import type { Answer } from '@belay/guard';
import type { Environment } from '@belay/home';
import { Alarm, type Clock, messageOf, Refusal } from '@belay/wire';
import { killOrphans } from '@belay/workspace/processes';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';
import { Calls } from './calls.ts';
import { Choices } from './choices.ts';
import { agentForTask, type Crew, work } from './crew.ts';
import { gistOf, Intake } from './intake.ts';
import { PolicyNotices } from './policy-notices.ts';
import { Run, type RunHost } from './run.ts';
import type { Sentry } from './sentry.ts';
import { Steps } from './steps.ts';
import { Timeouts } from './timeouts.ts';

const MAX_CRASHES = 3;
/** An agent has this long to heed a stop. Its tools get 3 s. */
const STOP_MS = 4_000;
const STORE_RETRY_MS = 5_000;

export interface TurnsOptions extends Crew {
  readonly transcript: Transcript;
  readonly ledger: Ledger;
  readonly sentry: Sentry;
  readonly clock: Clock;
  readonly folder: string;
  settings(): Environment;
  environment(): Environment | undefined;
  /** False while the engine is making way for a newer one. */
  mayStart(): boolean;
  /** The store is refusing, so the transcript cannot say so. */
  trouble(sentence: string): void;
}

type Ending = { readonly outcome: 'done' | 'stopped' | 'failed'; readonly sentence?: string };

export class Turns {
  readonly choices: Choices;
  readonly intake: Intake;
  readonly #options: TurnsOptions;
  readonly #transcript: Transcript;
  readonly #calls: Calls;
  readonly #steps: Steps;
  readonly #notices: PolicyNotices;
  readonly #timeouts: Timeouts;
  readonly #retry: Alarm;
  readonly #stopping: Alarm;
  readonly #unloaded = new AbortController();
  #run: Run | undefined;
  #working: Promise<unknown> = Promise.resolve();

  constructor(options: TurnsOptions) {
    this.#options = options;
    this.#transcript = options.transcript;
    const { transcript, ledger, sentry, clock } = options;
    this.#calls = new Calls(transcript, ledger, sentry, (error) => options.trouble(messageOf(error)));
    this.choices = new Choices(options);
    this.intake = new Intake(transcript, ledger);
    this.#notices = new PolicyNotices(transcript);
    this.#timeouts = new Timeouts(transcript, clock, (id, answer) => this.#guarded(() => this.answer(id, answer)));
    this.#steps = new Steps(transcript, ledger);
    this.#retry = new Alarm(clock, () => this.resume());
    this.#stopping = new Alarm(clock, () => this.#guarded(() => this.#end({ outcome: 'stopped' })));
  }

  /** Picks up from the store: a turn that was left open goes on, and then the queue does. */
  resume(): void {
    this.#guarded(() => {
      killOrphans(this.#options.ledger.processes());
      this.#calls.settle(!this.#transcript.status.turn);
      if (this.#transcript.status.turn) this.#transcript.commit(() => this.#recover());
      else this.advance();
      this.#timeouts.review();
    });
  }

  /** Starts the next turn, if one may start. */
  advance(): void {
    const transcript = this.#transcript;
    const next = nextToStart(transcript.status);
    if (transcript.status.turn || !next || !this.#options.mayStart()) return;
    transcript.commit(() => {
      const agent = agentForTask(this.#options, next.task) ? undefined : this.choices.keepAgent();
      const entry = this.intake.take(next);
      const { id, at, task } = entry;
      transcript.set({ turn: { id, at, task, agent, gist: gistOf(entry), step: transcript.nextId, crashes: 0 } });
      transcript.afterCommit(() => this.#start());
    });
  }

  answer(question: number, answer: Answer): void {
    if (this.#calls.answer(question, answer)) this.#transcript.afterCommit(() => this.#run?.wake());
  }

  /** Text that is waiting for the next update goes now, for a window that has just come back. */
  hurry(): void {
    this.#run?.hurry();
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

  /** As `suspend`, for good. */
  async unload(): Promise<void> {
    const working = this.suspend();
    this.#unloaded.abort();
    await Promise.all([working, this.#options.outside?.release(this.#options.ledger.id)]);
  }

  /** Resolves when the agent has returned from its current run. */
  get working(): Promise<unknown> {
    return this.#working;
  }

  #recover(): void {
    const transcript = this.#transcript;
    const { turn, calls } = transcript.status;
    if (!turn) return;
    // Waiting for a person is not work that a crash can have interrupted.
    const atRest = calls.length > 0 && !calls.some((call) => call.started);
    if (turn.agent && !turn.stopping) this.#calls.closeLost();
    if (turn.stopping) {
      this.#end({ outcome: 'stopped' });
    } else if (!atRest && turn.crashes + 1 >= MAX_CRASHES) {
      const sentence = `The turn was interrupted ${MAX_CRASHES} times, so it has stopped: send a message to go on.`;
      this.#end({ outcome: 'failed', sentence });
    } else {
      if (!atRest) {
        transcript.set({ turn: { ...turn, crashes: turn.crashes + 1 } });
        this.#steps.cut(turn.task ? 'forget' : 'remember');
        this.#calls.closeStarted();
        transcript.append({ kind: 'notice', tone: 'info', sentence: 'The engine was interrupted. The turn goes on.' });
      }
      transcript.afterCommit(() => this.#start());
    }
  }

  #start(): void {
    const { turn } = this.#transcript.status;
    if (!turn) return;
    const host: RunHost = {
      ...this.#options,
      calls: this.#calls,
      choices: this.choices,
      intake: this.intake,
      steps: this.#steps,
      notices: this.#notices,
      timeouts: this.#timeouts,
      unloaded: this.#unloaded.signal,
      halt: (sentence) => this.#returned(run, { status: 'failed', sentence }),
      failed: (error) => this.interrupt(error),
    };
    const run = new Run(host, turn);
    this.#run = run;
    this.#working = work(this.#options, run).then(
      (outcome) => this.#returned(run, outcome),
      (error: unknown) => {
        const storeRefused = error instanceof Refusal && !error.final;
        if (!storeRefused) this.#returned(run, { status: 'failed', sentence: messageOf(error) });
        else if (this.#run === run) this.interrupt(error);
      },
    );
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
      const { turn } = transcript.status;
      if (!turn) return;
      if (ending.outcome !== 'done') this.#steps.cut(turn.task ? 'forget' : 'remember');
      this.#calls.closeStarted();
      this.#calls.closeUnstarted();
      this.#calls.settle(true);
      transcript.append({ kind: 'end', turn: turn.id, took: this.#options.clock.now() - turn.at, ...ending });
      transcript.set({ turn: undefined });
      if (ending.outcome === 'failed' && !turn.task) this.choices.dropUnprovenModel();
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
