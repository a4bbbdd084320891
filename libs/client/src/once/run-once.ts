// `--once`, the surface for scripts: sends one message, follows its turn to the end, and stores nothing on the device.
import { type ControlRequest, type Entry, isCaptured, isHeldForEdit, listBlockingQuestions } from '@belay/conversation';
import { commandRefusals, Refusal, refusals } from '@belay/wire';
import { selectFiles } from '../attachments/selected-files.ts';
import { needsWindow } from '../commands/command-table.ts';
import type { Greeting } from '../connection/engine-connection.ts';
import { EngineQueries } from '../connection/engine-queries.ts';
import type { EventFeed } from '../events/event-feed.ts';
import { startScriptFeed } from '../events/script-feed.ts';
import { SeenEntries } from '../events/seen-entries.ts';
import type { ScriptEvent } from '../events/turn-event.ts';
import { copyFiles } from '../follow/forward-input.ts';
import { checkMessage, type Session } from '../session/session.ts';
import type { SessionListener } from '../session/session-listener.ts';
import type { Window } from '../window/window.ts';
import type { WindowOptions } from '../window/window-options.ts';
import {
  changedElsewhere,
  DELIVERED,
  EARLIER_QUESTION,
  type Ending,
  HELD_BY_EDIT,
  HELD_BY_STOP,
  INTERRUPTED,
  movedMeanwhile,
  NEEDS_ANSWER,
  NEEDS_USER,
  OWN_QUESTION,
  REMOVED_ELSEWHERE,
  UNCONFIRMED,
} from './endings.ts';
import { createScriptWindow, joinConversation, type OwnerOptions } from './script-window.ts';

/** How long to wait, before exiting, for the engine to confirm a withdrawal or a stop. */
const CONFIRM_MS = 5_000;
const ENGINE_STUCK_CODES = ['engine-suspended', 'engine-frozen'];

export interface OnceOptions extends Omit<WindowOptions, 'store'> {
  readonly text: string;
  /** Whether to allow the questions of the message's own turn. */
  readonly yes: boolean;
  /** Whether to return as soon as the engine has the message, and leave its turn running. */
  readonly detaches?: boolean;
  readonly signal: AbortSignal;
  /** Called with each entry of the turn, and again whenever an entry's text grows. `fresh` is the new text. */
  entry?(entry: Entry, fresh: string): void;
  /** Called with each event of the turn, once. */
  event?(event: ScriptEvent): void;
  /** Reports something that is not part of the turn, such as a lost connection. */
  remark(sentence: string): void;
  /** Lets the caller tidy the device's real store, which this surface does not use. */
  connected?(greeting: Greeting): void;
  /** Finds the machine that the conversation has moved to from where the run last was, if it can be reached. */
  findOwner?(conversation: string): Promise<OwnerOptions | undefined>;
}

interface OnceResult extends Ending {
  readonly conversation: string;
}

export function runOnce(options: OnceOptions): Promise<OnceResult> {
  return new OnceRun(options).run();
}

class OnceRun {
  readonly #options: OnceOptions;
  #window: Window;
  readonly #answered = new Set<number>();
  readonly #reported = new SeenEntries();
  #feed: EventFeed | undefined;
  /** The message's id, once it is in the outbox. */
  #message: string | undefined;
  /** The id of the message's entry, which is also its turn's id, once the message has started. */
  #turn: number | undefined;
  /** Set when the turn has ended or the engine has refused the message. */
  #ending: Ending | undefined;
  #lastTrouble: string | undefined;
  #wasQueued = false;
  #wasOffline = false;
  #notices = 0;
  /** The last entry that was seen before any move. */
  #newest = 0;
  /** The machine that the run has followed the conversation to. */
  #movedTo: string | undefined;

  constructor(options: OnceOptions) {
    this.#options = options;
    this.#window = createScriptWindow(
      options,
      (session) => this.#subscribe(session),
      () => this.#changed(),
    );
  }

  async run(): Promise<OnceResult> {
    try {
      const ending = await this.#sendAndFollow().finally(() => this.#feed?.after(() => {}));
      if (ending === this.#ending) this.#window.session.markSeen();
      if (ending.outcome === 'failed') await this.#removeIfUseless();
      return { ...ending, conversation: this.#window.session.replica.about.conversation };
    } finally {
      await this.#window.close();
    }
  }

  async #sendAndFollow(): Promise<Ending> {
    const { text, signal, attach = [], files, transport, connected, event } = this.#options;
    const { engine } = this.#window;
    // A message or a file that cannot be sent is refused before anything is dialled.
    checkMessage({ text });
    const selected = selectFiles(attach, transport.machine);
    signal.addEventListener('abort', () => this.#message || engine.close(refusals.interrupted()));
    const session = await this.#window.open();
    if (event) this.#feed = startScriptFeed(this.#window, event, signal);
    if (engine.greeting) connected?.(engine.greeting);
    if (listBlockingQuestions(session.status).length > 0) return EARLIER_QUESTION;
    await this.#window.confirmChoices().catch((error: unknown) => {
      if (!this.#ending) throw error;
    });
    if (this.#ending) return this.#ending;
    this.#checkNotCommand(text);
    const message = await session.send({ text, files: selected });
    this.#message = message.id;
    try {
      return await this.#followAcrossMoves(message.id);
    } finally {
      for (const { copy } of message.files?.filter(isCaptured) ?? []) files?.release(copy);
    }
  }

  async #followAcrossMoves(message: string): Promise<Ending> {
    const { session } = this.#window;
    try {
      return await this.#follow(message);
    } catch (error) {
      const { moved } = session.status;
      if (!moved) throw error;
      if (this.#ending) return this.#ending;
      const { conversation } = session.replica.about;
      // The move has cancelled the question that a waiting answer was for.
      const unsent = session.unsent.filter(({ kind }) => kind !== 'answer');
      const owner = await this.#options.findOwner?.(conversation);
      // The turn may already have ended there, and is then reported during the rejoin.
      this.#movedTo = moved.machine;
      if (!owner || !(await this.#rejoin(owner, conversation, unsent)))
        return movedMeanwhile(conversation, moved.machine, unsent.length === 0);
      return this.#followAcrossMoves(message);
    }
  }

  /**
   * Entries and requests keep their ids in a move, so the report goes on where it was, and a request whose
   * acknowledgement was lost does not act twice (C5). Resolves with false if the conversation has moved on again.
   */
  async #rejoin(owner: OwnerOptions, conversation: string, unsent: readonly ControlRequest[]): Promise<boolean> {
    const { signal, event, files } = this.#options;
    const first = this.#turn ?? this.#newest;
    await this.#feed?.after(() => {});
    await this.#window.close();
    const isStart = ({ id }: Entry): boolean => id <= first;
    const changed = (): void => this.#changed();
    const joined = await joinConversation({ ...owner, files }, conversation, { isStart, changed, signal }).catch(
      (error: unknown) => {
        // The caller would take this refusal to mean that nothing was sent, and send the message again.
        if (!(error instanceof Refusal && error.code === 'moved')) throw error;
      },
    );
    if (!joined) return false;
    const { window, recent } = joined;
    const { session } = window;
    this.#window = window;
    if (event) this.#feed = startScriptFeed(window, event, signal);
    recent.follow(first, (entry) => this.#report(entry));
    session.subscribe(this.#listenForFailures());
    for (const request of unsent)
      await session.outbox.put({ ...(await copyFiles(request, session.context)), forwarded: 'current' });
    this.#changed();
    return true;
  }

  /** An outside agent has slash commands of its own, and the engine expands a custom one. */
  #checkNotCommand(text: string): void {
    if (!text.startsWith('/') || this.#window.session.status.agent || !needsWindow(text)) return;
    const [name = '', ...words] = text.trim().split(/\s+/);
    if (words.length === 0) throw commandRefusals.needsWindow();
    this.#options.remark(`${name} is a command only in a window, so this message goes to the model as text.`);
  }

  async #follow(message: string): Promise<Ending> {
    const { signal } = this.#options;
    for (;;) {
      await this.#window.until(() => this.#findEnding() !== undefined, signal);
      const ending = this.#findEnding() ?? INTERRUPTED;
      if (
        ending === this.#ending ||
        [DELIVERED, OWN_QUESTION, NEEDS_ANSWER, NEEDS_USER, REMOVED_ELSEWHERE].includes(ending)
      )
        return ending;
      if (!(await this.#cancel(message))) return UNCONFIRMED;
      // If the message started just before the withdrawal arrived, its turn is followed after all.
      if (this.#turn === undefined || signal.aborted) return ending;
    }
  }

  /** Returns how the run should end now, or undefined while there is reason to wait. */
  #findEnding(): Ending | undefined {
    const { status, transcript, unsent } = this.#window.session;
    const { queue, held } = status;
    const questions = listBlockingQuestions(status);
    if (this.#ending) return this.#ending;
    if (this.#options.signal.aborted) return INTERRUPTED;
    if (this.#options.detaches) return unsent.length === 0 ? DELIVERED : undefined;
    if (!transcript.caughtUp || status.moved) return undefined;
    if (this.#turn !== undefined) {
      const blocking = questions.filter(({ timeout }) => !timeout);
      if (blocking.some(({ fields }) => fields)) return NEEDS_ANSWER;
      if (blocking.some(({ byHand }) => byHand)) return NEEDS_USER;
      return blocking.some(({ form }) => !this.#options.yes || form !== 'permission') ? OWN_QUESTION : undefined;
    }
    const queued = queue.some(({ id }) => id === this.#message);
    if (this.#wasQueued && !queued) return REMOVED_ELSEWHERE;
    this.#wasQueued = queued;
    if (questions.length > 0) return EARLIER_QUESTION;
    const [first] = queue;
    const behindEdit = first && first.id !== this.#message && isHeldForEdit(status, first.id);
    if (queued && behindEdit && !status.turn) return HELD_BY_EDIT;
    return queued && held ? HELD_BY_STOP : undefined;
  }

  /** Withdraws the message, and after an interrupt stops its turn. Returns whether the engine confirmed in time. */
  async #cancel(message: string): Promise<boolean> {
    const { session } = this.#window;
    const { clock, signal } = this.#options;
    const timeout = new AbortController();
    const cancelTimer = clock.after(CONFIRM_MS, () => timeout.abort());
    const delivered = (): Promise<void> =>
      this.#window.until(() => session.unsent.length === 0 && session.transcript.caughtUp, timeout.signal);
    try {
      await session.request({ kind: 'withdraw', messages: [message] });
      await delivered();
      if (signal.aborted && session.status.turn?.id === this.#turn) await session.stop();
      await delivered();
      return !timeout.signal.aborted;
    } finally {
      cancelTimer();
    }
  }

  /** Removes a conversation that this run created only to find that no model is set, since it holds nothing useful. */
  async #removeIfUseless(): Promise<void> {
    const { session, createdConversation } = this.#window;
    const { agent, model } = session.status;
    // The message is the first entry, and the turn's end is the only other.
    const bare = this.#turn === 0 && this.#reported.size === 2;
    if (!createdConversation || !bare || agent || model || session.controls.others.length > 0) return;
    const request = { type: 'remove', conversation: session.replica.about.conversation, force: false } as const;
    // The engine refuses if another message has arrived meanwhile, and the conversation then stays.
    await new EngineQueries(session.context).one(request, 'removed').catch(() => {});
  }

  #subscribe(session: Session): void {
    session.subscribe({
      reset: (entries) => {
        for (const entry of entries) this.#report(entry);
      },
      entry: (entry) => this.#report(entry),
      ...this.#listenForFailures(),
    });
  }

  #listenForFailures(): SessionListener {
    return {
      rejected: ({ kind }, { sentence }) => {
        if (kind !== 'withdraw') this.#ending = { outcome: 'failed', sentence };
      },
      trouble: (sentence, request) => this.#trouble(sentence, request),
    };
  }

  #report(entry: Entry): void {
    // The copy that a move leaves closes its calls, and the owner's transcript says what really became of them.
    if (this.#message && this.#window.session.status.moved && ['result', 'notice'].includes(entry.kind)) return;
    this.#newest = Math.max(this.#newest, entry.id);
    // The notices that a conversation starts with say where its worktree is.
    if (!this.#message && entry.kind === 'notice' && 'worktree' in this.#options.target && entry.id >= this.#notices) {
      this.#notices = entry.id + 1;
      this.#options.remark(entry.sentence);
    }
    if (entry.kind === 'message' && entry.message === this.#message) this.#turn = entry.id;
    if (this.#turn === undefined || entry.id < this.#turn || this.#ending || this.#options.detaches) return;
    const fresh = this.#reported.take(entry);
    if (fresh === undefined) return;
    if (entry.id > this.#turn) this.#options.entry?.(entry, fresh);
    this.#feed?.add(entry, fresh);
    if (entry.kind === 'end') this.#ending = this.#toEnding(entry);
  }

  /** A script that names no conversation expects its changes in this folder, and must not go on without them. */
  #toEnding({ outcome, sentence, changes }: Entry<'end'>): Ending {
    const isElsewhere = outcome === 'done' && changes && this.#options.target.mode !== 'existing';
    if (!isElsewhere || !this.#movedTo) return { outcome, sentence };
    return changedElsewhere(this.#window.session.replica.about.conversation, this.#movedTo);
  }

  /** A script should not wait for room on the engine, so the run fails if the engine defers its message. */
  #trouble(sentence: string, request?: string): void {
    if (request !== undefined && request === this.#message) this.#ending = { outcome: 'failed', sentence };
    else if (sentence !== this.#lastTrouble) this.#options.remark(sentence);
    this.#lastTrouble = sentence;
  }

  #changed(): void {
    if (!this.#message) return;
    const { session, engine } = this.#window;
    const { state } = engine;
    const offline = state.state === 'reconnecting';
    if (offline && !this.#wasOffline)
      this.#options.remark(`reconnecting to ${session.context.machineName ?? session.replica.about.machine}`);
    this.#wasOffline = offline;
    // The network may recover by itself, but a frozen engine needs the user to act.
    if (offline && state.why && ENGINE_STUCK_CODES.includes(state.why.code)) this.#trouble(state.why.message);
    if (this.#turn !== undefined && !this.#ending) this.#feed?.readStatus();
    const { turn, questions } = session.status;
    if (!this.#options.yes || this.#turn === undefined || turn?.id !== this.#turn) return;
    for (const { id, form, byHand } of questions) {
      if (form !== 'permission' || byHand || id < turn.id || this.#answered.has(id)) continue;
      this.#answered.add(id);
      void session.answer(id, 'allow');
    }
  }
}
