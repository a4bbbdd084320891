// One running copy of a surface. It owns the connection to the engine, decides which conversation is open, and keeps
// that conversation's session attached across redials.
import { describeUnknownAgent, isAgentName, newId } from '@belay/conversation';
import {
  type EngineMessage,
  engineMessages,
  final,
  messageOf,
  moveRefusals,
  type Opening,
  Refusal,
  type Request,
  refusals,
  type Stream,
  sandboxRefusals,
} from '@belay/wire';
import type { Composer } from '../composer/composer.ts';
import { type ConnectionListener, EngineConnection, type Greeting } from '../connection/engine-connection.ts';
import { loadPairing, savePairing } from '../device/last-pairing.ts';
import { discardReplica } from '../device/removed-conversations.ts';
import { type ConversationInfo, Replica } from '../device/replica-keys.ts';
import { readUnsentInput } from '../device/unsent-input.ts';
import { forwardInput } from '../follow/forward-input.ts';
import { Session } from '../session/session.ts';
import type { SessionContext } from '../session/session-context.ts';
import type { MovedAway } from './flush-outboxes.ts';
import { catchUp } from './recover-unsent-input.ts';
import { findCachedReplica, type WindowOptions } from './window-options.ts';

/** The choices that `confirmMode` waits for. */
const CONFIRMED: readonly string[] = ['mode', 'thinking'];

interface WindowListener {
  /**
   * Called with each session before it loads, which is the time to subscribe. A surface with a user returns the
   * session's composer, and the window loads and closes that together with the session.
   */
  opened?(session: Session): Composer | undefined;
  /** Whether the surface awaits a reply to a request that it made outside the session. */
  expectsReply?(): boolean;
  /** The connection or the session has changed. */
  changed?(): void;
  /**
   * Closed windows left input for these conversations, which have moved to other machines. A surface without this
   * cannot follow a move, so its window ends with the refusal `moved`.
   */
  movedAway?(conversations: readonly MovedAway[]): void;
}

export class Window {
  readonly id: string;
  readonly engine: EngineConnection;
  readonly #options: WindowOptions;
  readonly #listener: WindowListener;
  readonly #context: SessionContext;
  readonly #waiters = new Set<() => void>();
  /** The id to give the conversation, if the target turns out to need a new one. */
  readonly #newConversation = newId();
  /** The folder whose latest conversation is open. Undefined once the user has picked a conversation by its id. */
  #dir: string | undefined;
  #session: Session | undefined;
  #composer: Composer | undefined;
  /** Whether there is something to show. From then on, a failed dial is retried instead of ending the window. */
  #ready = false;
  /** Whether the engine has confirmed the open conversation, or the user has switched to it. */
  #chosen = false;
  /** A conversation that was open until the engine turned out not to have it. */
  #lost: Replica | undefined;
  /** Increases with each stream or switch, so that the handler of an earlier stream can tell that it is stale. */
  #attempt = 0;
  #modeRefusal: Refusal | undefined;

  constructor(options: WindowOptions, listener: WindowListener = {}) {
    const { clock, environment, keepsEnvironment, transport, files, needsEveryEntry, target } = options;
    const engine = options.connection?.greeting
      ? options.connection
      : new EngineConnection(options, this.#connectionListener());
    this.id = options.windowId ?? newId();
    this.engine = engine;
    this.#options = options;
    this.#listener = listener;
    this.#context = {
      windowId: this.id,
      engine,
      clock,
      environment,
      keepsEnvironment,
      files,
      needsEveryEntry,
      isGuest: options.isGuest,
      machine: transport.machine,
      machineName: options.machineName ?? transport.machine,
      machineOption: options.machineOption,
    };
    const isLatest = 'dir' in target && !('worktree' in target && target.worktree) && !options.waitsForEngine;
    this.#dir = isLatest ? target.dir : undefined;
  }

  get session(): Session {
    if (!this.#session) throw new Error('The window has not opened yet.');
    return this.#session;
  }

  /** The open conversation's composer, on a surface that has one. */
  get composer(): Composer | undefined {
    return this.#composer;
  }

  /** Whether the open conversation was created by opening this window. */
  get createdConversation(): boolean {
    return this.session.replica.about.conversation === this.#newConversation;
  }

  /** Resolves when there is a conversation to show, from the device's cache or the engine. Rejects with neither. */
  async open(): Promise<Session> {
    const { store } = this.#options;
    await store.markAlive(this.id);
    const cached = await findCachedReplica(this.#options, this.#newConversation);
    // A window that is following its conversation shows its draft at once.
    if (cached && this.#options.windowId)
      await this.#forwardInput(cached, await loadPairing(store, cached.about.engine));
    if (cached) await this.#openSession(cached, { cachedPage: true });
    this.#ready = cached !== undefined;
    if (this.engine === this.#options.connection) {
      this.engine.setListener(this.#connectionListener());
      this.#openStream(this.#opening());
    } else this.engine.start();
    await this.until(() => this.#ready || (this.#session?.transcript.caughtUp ?? false));
    this.#ready = true;
    await this.#choose(this.#options);
    return this.session;
  }

  /** Call before sending a message unseen, which must not run in another mode, or at another level, than was asked for. */
  async confirmMode(): Promise<void> {
    if (!this.#options.mode && !this.#options.thinking) return;
    await this.until(
      () => !this.session.unsent.some(({ kind }) => CONFIRMED.includes(kind)) && this.session.transcript.caughtUp,
    );
    if (this.#modeRefusal) throw this.#modeRefusal;
    const { agent, mode } = this.session.status;
    if (this.#options.mode && !agent && !mode) throw sandboxRefusals.noModes();
  }

  /** Also refuses an agent that the engine's machine has never heard of, which the engine reports only later. */
  async confirmChoices(): Promise<void> {
    await this.confirmMode();
    const { agent } = this.#options;
    if (!agent || isAgentName(agent, [])) return;
    await this.until(
      () => !this.session.unsent.some(({ kind }) => kind === 'agent') && this.session.transcript.caughtUp,
    );
    const installed = this.session.status.offers?.agents;
    if (installed && !isAgentName(agent, installed)) throw final('no-agent', describeUnknownAgent(agent, installed));
  }

  /** Resolves when the condition holds or the signal aborts. Rejects if the connection ends first. */
  until(condition: () => boolean, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = (): void => {
        const { state } = this.engine;
        if (state.state === 'ended') reject(state.why ?? refusals.closed());
        else if (condition() || signal?.aborted) resolve();
        else return;
        this.#waiters.delete(check);
        signal?.removeEventListener('abort', check);
      };
      this.#waiters.add(check);
      signal?.addEventListener('abort', check);
      check();
    });
  }

  /** Goes on in a new conversation with the same choices. By default it is in the same workspace, which works offline. */
  async startNew(to: Partial<ConversationInfo> = { conversation: newId() }): Promise<void> {
    const { chosenAgent, chosenModel, chosenMode, chosenThinking, agent } = this.session.status;
    if (to.workspace) this.#dir = undefined;
    await this.#switch(to);
    // `full` is chosen for one conversation at a time.
    const mode = agent || chosenMode === 'full' ? undefined : chosenMode;
    await this.#choose({ agent: chosenAgent, model: chosenModel, mode, thinking: chosenThinking });
  }

  /** Opens another conversation of the same engine, on the same connection. */
  switchTo(conversation: string, workspace: string): Promise<void> {
    this.#dir = undefined;
    return this.#switch({ conversation, workspace });
  }

  /** With a `successor`, the connection stays open and passes to that. */
  async close(successor?: ConnectionListener): Promise<void> {
    this.#attempt++;
    if (successor) this.engine.setListener(successor);
    await this.#closeSession();
    const { state } = this.engine;
    const removed = state.state === 'ended' && state.why?.code === 'removed';
    if (removed && this.#session) await discardReplica(this.#session.replica).catch(() => {});
    if (!successor) this.engine.close();
  }

  /**
   * A window first shows the conversation that the device remembers as the latest, and moves on if the engine has a
   * later one. It is pinned, and stays where it is, once the conversation is confirmed or the user has acted in it.
   */
  get #pinned(): boolean {
    const session = this.#session;
    if (!session) return false;
    return this.#chosen || session.outbox.used || this.#composer?.touched || session.opening.mode === 'new';
  }

  #connectionListener(): ConnectionListener {
    return {
      opening: () => this.#opening(),
      expectsReply: () => this.#listener.expectsReply?.() || (this.#session?.expectsReply ?? true),
      shouldRetry: () => this.#ready,
      up: (greeting) => void this.#follow(greeting, greeting.stream),
      changed: () => this.#changed(),
    };
  }

  #changed(): void {
    const session = this.#session;
    const moved = session?.status.moved;
    if (moved && !this.#listener.movedAway)
      this.engine.close(moveRefusals.moved(session.replica.about.conversation, moved.machine));
    this.engine.updateSilenceTimer();
    for (const check of this.#waiters) check();
    this.#listener.changed?.();
  }

  /** The agent goes first, because a change of agent resets the model. */
  async #choose({
    agent,
    model,
    mode,
    thinking,
  }: Pick<WindowOptions, 'agent' | 'model' | 'mode' | 'thinking'>): Promise<void> {
    if (agent) await this.session.request({ kind: 'agent', agent });
    if (model) await this.session.request({ kind: 'model', model });
    if (mode) await this.session.request({ kind: 'mode', mode });
    if (thinking) await this.session.request({ kind: 'thinking', level: thinking });
  }

  async #switch(to: Partial<ConversationInfo>): Promise<void> {
    const { about, store } = this.session.replica;
    this.#attempt++;
    this.#chosen = true;
    const session = await this.#openSession(new Replica(store, { ...about, worktree: undefined, ...to }), {
      cachedPage: true,
    });
    this.#openStream(session.opening);
  }

  async #openSession(replica: Replica, loading: { readonly cachedPage: boolean }): Promise<Session> {
    await this.#closeSession();
    const session = new Session(replica, this.#context);
    session.subscribe({
      changed: () => this.#changed(),
      rejected: ({ kind }, { outcome, sentence = outcome }) => {
        if (CONFIRMED.includes(kind)) this.#modeRefusal = final(outcome, sentence);
      },
    });
    const composer = this.#listener.opened?.(session);
    this.#session = session;
    this.#composer = composer;
    await session.load(loading);
    await composer?.load();
    // If this write fails, a later window only has to wait for the network.
    await replica.store.write(replica.indexEntries(this.#context.machine ?? '', this.#dir), 'lazy').catch(() => {});
    return session;
  }

  async #closeSession(): Promise<void> {
    const session = this.#session;
    await this.#composer?.close();
    await session?.close();
  }

  #opening(): Opening {
    if (this.#pinned) return this.session.opening;
    return { conversation: this.#newConversation, ...this.#options.target, vector: this.#session?.opening.vector };
  }

  /** Does nothing while offline, because the next hello opens the conversation. */
  #openStream(opening: Opening): void {
    const { greeting } = this.engine;
    if (greeting) void this.#follow(greeting, greeting.connection.open<Request>({ type: 'open', ...opening }));
  }

  /** Waits for the engine to say which conversation the stream is for, and feeds the stream to its session. */
  async #follow(greeting: Greeting, stream: Stream): Promise<void> {
    const attempt = ++this.#attempt;
    const isStale = (): boolean => attempt !== this.#attempt;
    try {
      // If this write fails, requests made offline are rejected and given back, which is safe.
      savePairing(this.#options.store, greeting).catch(() => {});
      const opened = await stream.next(engineMessages);
      if (typeof opened !== 'object' || opened.type !== 'opened') throw refusals.garbled('no conversation');
      if (!isStale() && this.#opening().worktree && !opened.inWorktree)
        throw refusals.noWorktrees(this.#context.machineName ?? greeting.welcome.machine);
      const session = isStale() ? undefined : await this.#sessionFor(greeting, opened);
      if (isStale()) return stream.end();
      if (!session) {
        stream.end();
        return this.#openStream(this.session.opening);
      }
      // The session is opened again, so that it loads the forwarded drafts and outbox before it sends anything.
      if (opened.hasArrived && (await this.#forwardInput(session.replica, greeting.welcome.pairing))) {
        stream.end();
        return isStale() ? undefined : await this.#switch({});
      }
      if (isStale()) return stream.end();
      this.#chosen = true;
      session.expires = opened.expires;
      const following = session.follow(stream);
      catchUp(session, greeting, this.#lost, (replicas, why) => {
        if (!isStale()) this.#composer?.recover(replicas, why);
      }).then(
        (moved) => moved.length > 0 && !isStale() && this.#listener.movedAway?.(moved),
        () => {},
      );
      this.#lost = undefined;
      await following;
      throw refusals.closed();
    } catch (error) {
      if (isStale() || (await this.#leaveIfLost(error, isStale).catch(() => false)) || isStale()) return;
      const why = error instanceof Refusal ? error : refusals.garbled(messageOf(error));
      if (why.final) this.engine.close(why);
      else greeting.connection.close(why);
    }
  }

  /** If the disk is full, the input stays where it is for a later connection. */
  #forwardInput(replica: Replica, pairing: number | undefined): Promise<boolean> {
    return forwardInput(replica, this.#context, pairing).catch(() => false);
  }

  /** Undefined if the engine opened a different conversation from the one that the window is pinned to. */
  async #sessionFor({ welcome }: Greeting, opened: EngineMessage<'opened'>): Promise<Session | undefined> {
    const { conversation, workspace } = opened;
    const current = this.#session?.replica;
    const sameEngine = current?.about.engine === welcome.engine;
    const isSame = sameEngine && current.about.conversation === conversation;
    // A task that was started offline learns its real folder only now.
    if (isSame && current.about.workspace === workspace) return this.#session;
    if (sameEngine && !isSame && this.#pinned) return undefined;
    // The address now leads to another engine, as when that machine's home folder was recreated.
    if (!sameEngine) this.#lost ??= current;
    const machine = this.#context.machine ?? welcome.machine;
    const replica = new Replica(this.#options.store, { engine: welcome.engine, machine, conversation, workspace });
    return this.#openSession(replica, { cachedPage: false });
  }

  /** If the engine lacks the open conversation and there is input for it, switches to a new one and returns true. */
  async #leaveIfLost(error: unknown, isStale: () => boolean): Promise<boolean> {
    if (!(error instanceof Refusal && error.code === 'no-conversation') || !this.#composer) return false;
    const { replica } = this.session;
    if ((this.#composer.text === '' && (await readUnsentInput(replica)).empty) || isStale()) return false;
    this.#lost = replica;
    await this.#switch({ conversation: newId() });
    return true;
  }
}
