// Runs a conversation's turns one at a time: starts each from the queue, ends it, and resumes it after a crash.
import type { TurnOutcome } from '@belay/agent';
import { hasRunningCall, nextToStart } from '@belay/conversation';
import { Alarm, messageOf, Refusal } from '@belay/wire';
import { killOrphans } from '@belay/workspace/processes';
import { summarizeMessage } from '../conversation/title.ts';
import { ConversationHooks } from '../hooks/conversation-hooks.ts';
import { AgentTurn } from './agent-turn.ts';
import { cutStep } from './record-model-call.ts';
import { recordPlan } from './record-plan.ts';
import { findTaskAgent, runAgent } from './run-agent.ts';
import type { TurnContext } from './turn-context.ts';

const MAX_CRASHES = 3;
/** How long an agent has to return after a stop. Its tools get 3 s. */
const STOP_TIMEOUT_MS = 4_000;
const STORE_RETRY_MS = 5_000;

type Ending = { readonly outcome: 'done' | 'stopped' | 'failed'; readonly sentence?: string };

export class TurnRunner {
  readonly #context: TurnContext;
  readonly #userHooks: ConversationHooks;
  readonly #retryTimer: Alarm;
  readonly #stopTimer: Alarm;
  readonly #receiptTimer: Alarm;
  readonly #unloaded = new AbortController();
  #current: AgentTurn | undefined;
  /** An outside agent that has begun to work by itself, and has no turn yet. */
  #unprompted: { readonly agent: string; readonly isWanted: () => boolean } | undefined;
  #finished: Promise<unknown> = Promise.resolve();

  constructor(context: TurnContext) {
    this.#context = context;
    this.#userHooks = new ConversationHooks(context);
    this.#retryTimer = new Alarm(context.clock, () => this.resume());
    this.#receiptTimer = new Alarm(context.clock, () =>
      this.#catchFailure(() => context.calls.completeReceipts(!context.transcript.status.turn)),
    );
    this.#stopTimer = new Alarm(context.clock, () => this.#catchFailure(() => this.#end({ outcome: 'stopped' })));
  }

  /** Resolves when the agent that was started last has returned. */
  get agentFinished(): Promise<unknown> {
    return this.#finished;
  }

  /** Starts a turn for an outside agent's own work, or else for the next queued message, if one may start. */
  advance(): void {
    const { transcript, agents, selection, queue, mayStartTurn, pause, link } = this.#context;
    if (transcript.status.moved || (!pause.isOpen && !link)) return;
    if (transcript.status.turn?.agent)
      transcript.commit(() => transcript.afterCommit(() => this.#current?.offerSteering()));
    else if (!transcript.status.turn && this.#unprompted?.isWanted()) this.#startUnprompted(this.#unprompted.agent);
    const next = nextToStart(transcript.status);
    if (transcript.status.turn || !next || !mayStartTurn()) return;
    transcript.commit(() => {
      const agent = findTaskAgent(agents, next.task) ? undefined : selection.pinAgent();
      const pinned = agent ? undefined : selection.pinModel();
      const entry = queue.take(next);
      const { id, at, task } = entry;
      const gist = summarizeMessage(entry);
      transcript.set({ turn: { id, at, task, agent, pinned, gist, step: transcript.nextId, crashes: 0 } });
      transcript.afterCommit(() => this.#startAgent());
    });
  }

  advanceOrRetry(): void {
    this.#catchFailure(() => this.advance());
  }

  /** Suspends the turn for a move. Its reply is cut off and its running calls are ended, as by a crash. */
  pause(): void {
    const { transcript, calls } = this.#context;
    try {
      this.#current?.events.flush();
      transcript.commit(() => {
        const { turn } = transcript.status;
        if (!turn) return;
        transcript.set({ turn: { ...turn, isPaused: true, silentSince: undefined } });
        cutStep(this.#context, turn.task ? 'forget' : 'remember');
        calls.closeInterrupted();
      });
    } finally {
      this.suspend();
    }
  }

  /** Stops the turn and pauses the queue. Does nothing unless `id` is the running turn. */
  stop(id: number): void {
    const { transcript, calls, subAgents } = this.#context;
    const { turn, queue } = transcript.status;
    if (turn?.id !== id || turn.stopping) return;
    transcript.commit(() => {
      transcript.set({ turn: { ...turn, stopping: true }, held: queue.length > 0 });
      calls.closeUnstarted('stopped');
      subAgents.stopAll();
      transcript.afterCommit(() => {
        this.#stopTimer.set(STOP_TIMEOUT_MS);
        this.#current?.abort();
      });
    });
  }

  /** Continues from what is stored: first the turn that was left open, if any, and then the queue (E3). */
  resume(): void {
    const { transcript, store, calls, link, pause } = this.#context;
    if (pause.isFrozen) return;
    this.#catchFailure(() => {
      killOrphans(store.processes());
      calls.completeReceipts(!transcript.status.turn);
      // A sub-agent goes on only once its parent's turn does.
      if (link && !link.assignment) return;
      if (transcript.status.turn) transcript.commit(() => this.#recover());
      else this.advance();
      calls.checkTimeouts();
    });
  }

  /** Ends the turn as stopped, without waiting for its agent. */
  endNow(): void {
    if (this.#context.transcript.status.turn) this.#end({ outcome: 'stopped' });
  }

  /** Handles a store failure: drops the turn as a crash would, and resumes it later, when the disk may have room. */
  interrupt(error: unknown): void {
    this.suspend();
    this.#context.reportStoreFailure(error);
    this.#retryTimer.set(STORE_RETRY_MS);
  }

  /** Abandons the agent and stops the timers, without changing what is stored. */
  suspend(): void {
    this.#retryTimer.clear();
    this.#stopTimer.clear();
    this.#context.calls.pauseTimeouts();
    this.#current?.abandon();
    this.#current = undefined;
  }

  /** Handles a failure to write a receipt. There may be no later call to complete it. */
  retryReceipts(error: unknown): void {
    this.#context.reportStoreFailure(error);
    if (!this.#unloaded.signal.aborted) this.#receiptTimer.ensure(STORE_RETRY_MS);
  }

  markSeen(turn: number): void {
    const { transcript } = this.#context;
    const { lastTurn } = transcript.status;
    if (lastTurn?.id !== turn || !lastTurn.isUnseen) return;
    transcript.commit(() => transcript.set({ lastTurn: { ...lastTurn, isUnseen: false } }), 'lazy');
  }

  /** A turn that is over before it starts, through which an agent can read the conversation but change nothing. */
  async inspect(): Promise<{ readonly turn: AgentTurn } & Pick<TurnContext, 'guard'>> {
    const { guard } = this.#context;
    const ignore = (): void => {};
    const ignored = { fail: ignore, interrupt: ignore, requestTurn: ignore };
    const control = { userHooks: this.#userHooks, unloaded: this.#unloaded.signal, ...ignored };
    const turn = new AgentTurn(this.#context, { id: 0, at: 0, step: 0, crashes: 0 }, control);
    turn.abandon();
    await guard.loadPolicies();
    return { turn, guard };
  }

  /** Sends buffered text now, for a window that has just reconnected. */
  sendBufferedText(): void {
    this.#current?.events.skipPause();
  }

  /** Resolves when the agent and its tools have ended. An open turn stays open in the store. */
  async unload(): Promise<void> {
    const { agents, store } = this.#context;
    this.suspend();
    this.#receiptTimer.clear();
    this.#unloaded.abort();
    await Promise.all([this.#finished, agents.outside?.release(store.id)]);
  }

  /** The work is already under way, so neither a paused queue nor an engine that is making way holds it back. */
  #startUnprompted(agent: string): void {
    const { transcript, queue } = this.#context;
    transcript.commit(() => {
      const gist = `${agent} went on by itself.`;
      const { id, at } = queue.announce(gist);
      transcript.set({ turn: { id, at, agent, isUnprompted: true, gist, step: transcript.nextId, crashes: 0 } });
      transcript.afterCommit(() => {
        this.#unprompted = undefined;
        this.#startAgent();
      });
    });
  }

  #startAgent(): void {
    const { transcript, agents, calls, link } = this.#context;
    if (!transcript.status.turn || (link && !link.assignment)) return;
    const turn: AgentTurn = new AgentTurn(this.#context, transcript.status.turn, {
      userHooks: this.#userHooks,
      unloaded: this.#unloaded.signal,
      fail: (sentence) => this.#finish(turn, { status: 'failed', sentence }),
      interrupt: (error) => this.interrupt(error),
      requestTurn: (agent, isWanted) => {
        this.#unprompted = { agent, isWanted };
        this.advanceOrRetry();
      },
    });
    this.#current = turn;
    calls.beginTurn(turn.signal);
    this.#finished = runAgent(agents, turn).then(
      (outcome) => this.#finish(turn, outcome),
      (error: unknown) => {
        const isStoreFailure = error instanceof Refusal && !error.final;
        if (!isStoreFailure) turn.fail(messageOf(error));
        else if (this.#current === turn) this.interrupt(error);
      },
    );
  }

  #finish(turn: AgentTurn, outcome: TurnOutcome): void {
    if (this.#current !== turn) return;
    this.#catchFailure(() => {
      if (this.#context.transcript.status.turn?.stopping) this.#end({ outcome: 'stopped' });
      else if (outcome.status === 'done') this.#end({ outcome: 'done' });
      else this.#end({ outcome: 'failed', sentence: outcome.sentence });
    });
  }

  #end(ending: Ending): void {
    const { transcript, calls, selection, jobs, clock } = this.#context;
    this.#current?.events.flush();
    const changes = this.#current?.events.changes;
    this.suspend();
    transcript.commit(() => {
      const { turn } = transcript.status;
      if (!turn) return;
      if (ending.outcome !== 'done') cutStep(this.#context, turn.task ? 'forget' : 'remember');
      calls.closeStarted();
      calls.closeUnstarted('stopped');
      calls.forms.closeWithoutCall();
      calls.completeReceipts(true);
      recordPlan(transcript);
      transcript.append({ kind: 'end', turn: turn.id, took: clock.now() - turn.at, changes, ...ending });
      transcript.set({ turn: undefined });
      const { outcome } = ending;
      if (!turn.task) transcript.set({ lastTurn: { id: turn.id, outcome, isUnseen: outcome !== 'stopped' } });
      if (outcome === 'failed' && !turn.task) selection.dropUnprovenModel(turn.pinned?.model);
      jobs.turnEnded(turn.task ? undefined : outcome === 'done');
      // A question about access may still be open.
      transcript.afterCommit(() => calls.checkTimeouts());
      // A sub-agent has only one turn.
      if (transcript.status.parent) transcript.set({ queue: [], held: false });
      this.advance();
    });
  }

  #recover(): void {
    const { transcript, calls } = this.#context;
    const { turn, calls: openCalls } = transcript.status;
    if (!turn) return;
    // A turn that was only waiting for an answer lost no work, so the restart does not count as a crash.
    const wasWaiting = openCalls.length > 0 && !hasRunningCall(transcript.status);
    calls.forms.closeWithoutCall();
    if (turn.agent && !turn.stopping) calls.closeUnstarted('lost');
    if (turn.stopping) {
      this.#end({ outcome: 'stopped' });
    } else if (turn.isPaused) {
      transcript.set({ turn: { ...turn, isPaused: undefined } });
      transcript.afterCommit(() => this.#startAgent());
    } else if (!wasWaiting && turn.crashes + 1 >= MAX_CRASHES) {
      const sentence = `The turn was interrupted ${MAX_CRASHES} times, so it has stopped: send a message to go on.`;
      this.#end({ outcome: 'failed', sentence });
    } else {
      if (!wasWaiting) {
        transcript.set({ turn: { ...turn, crashes: turn.crashes + 1, silentSince: undefined } });
        cutStep(this.#context, turn.task ? 'forget' : 'remember');
        calls.closeInterrupted();
        transcript.append({ kind: 'notice', tone: 'info', sentence: 'The engine was interrupted. The turn goes on.' });
      }
      transcript.afterCommit(() => this.#startAgent());
    }
  }

  #catchFailure(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.interrupt(error);
    }
  }
}
