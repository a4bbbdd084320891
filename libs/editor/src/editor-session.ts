// One conversation that an editor has open: a window with no screen, whose changes become session updates.
import type * as acp from '@agentclientprotocol/sdk';
import { sanitizeLine, Window, type WindowOptions } from '@belay/client';
import { confirmRequests, EventFeed, HeadlessCommands, RecentEntries, type TurnEvent } from '@belay/client/headless';
import type { ControlRequest } from '@belay/conversation';
import { Alarm, type Refusal, refusals, remoteFileRefusals } from '@belay/wire';
import { waitForOffers } from './agent-offers.ts';
import type { Editor, EditorFiles, EditorStore } from './editor.ts';
import type { PromptRun, StopReason } from './prompt-run.ts';
import { Prompts } from './prompts.ts';
import { Questions } from './questions.ts';
import { describeRefused, RefusedRequests } from './refused-requests.ts';
import { assertMode, describeSelectors, toRequest } from './selectors.ts';
import { quote, UpdateWriter } from './update-writer.ts';

/** About how many characters of history an editor is sent, so that loading costs the same at any length. */
const HISTORY_LENGTH = 200_000;
/** A shorter loss of the connection is not worth interrupting a reply for. */
const OFFLINE_MS = 5_000;
/** How long a closing session waits for the engine to take what is unsent. */
const FLUSH_MS = 2_000;

/** What a session leaves to the one that follows its conversation to another machine. */
export interface Handover {
  readonly runs: readonly PromptRun[];
  /** The first entry that the editor has not been sent. */
  readonly next: number;
}

interface SessionOptions extends Omit<WindowOptions, 'store' | 'files'>, Pick<Editor, 'client' | 'capabilities'> {
  readonly cwd: string;
  readonly files: EditorFiles;
  readonly store: EditorStore;
  readonly handover?: Handover;
}

export class EditorSession {
  readonly id: string;
  /** Said at the first prompt, because editors drop updates for a session that they have not yet been told of. */
  readonly warnings: string[] = [];
  readonly #window: Window;
  readonly #store: EditorStore;
  readonly #refused: RefusedRequests;
  readonly #editor: Editor;
  readonly #writer: UpdateWriter;
  readonly #feed: EventFeed;
  readonly #commands: HeadlessCommands;
  readonly #questions: Questions;
  readonly #prompts: Prompts;
  readonly #closed = new AbortController();
  readonly #offlineTimer: Alarm;
  /** The last update of each kind that carries state. */
  readonly #published = new Map<string, string>();
  #agentWarnings: readonly string[] = [];
  #next = 0;
  #isSaidOffline = false;
  #lastTrouble: string | undefined;

  /** Resolves once the history has been sent, if it `replays`. Call `start` after answering the editor. */
  static async open(options: SessionOptions, replays: boolean): Promise<EditorSession> {
    let recent!: RecentEntries;
    let refused!: RefusedRequests;
    const all = { ...options, needsEveryEntry: true, waitsForEngine: true };
    const window = new Window(all, {
      opened: (session) => {
        recent = new RecentEntries(session);
        refused = new RefusedRequests(session);
      },
    });
    try {
      const session = await window.open();
      // A message that an earlier window left may take long to deliver, as when the queue is full.
      await window.until(() => !!session.connection && session.unsent.every(({ kind }) => kind === 'message'));
      await window.confirmChoices();
      const agentWarnings = options.target.mode === 'new' ? await waitForOffers(window, recent) : [];
      if (options.mode) assertMode(session.status, options.mode);
      const opened = new EditorSession(window, refused, all);
      opened.#agentWarnings = agentWarnings;
      const { handover } = options;
      await Promise.all([opened.#commands.reload(), (replays || handover) && recent.reachBack(HISTORY_LENGTH)]);
      opened.#prompts.adopt(handover?.runs ?? []);
      await opened.#followFrom(recent, replays, handover?.next);
      return opened;
    } catch (error) {
      await window.close();
      options.store.markClosed(window.id);
      throw error;
    }
  }

  private constructor(window: Window, refused: RefusedRequests, options: SessionOptions) {
    const { session } = window;
    const { client, capabilities, cwd, files, clock, target } = options;
    const { conversation, workspace: path } = session.replica.about;
    const workspace = { path, isLocal: session.context.machine === undefined };
    const closed = this.#closed.signal;
    // The editor knows a session by the id that it asked for, which may be only the start of the conversation's.
    const sessionId = target.mode === 'existing' ? target.conversation : conversation;
    const update = (update: acp.SessionUpdate): void => {
      if (!closed.aborted) client.notify('session/update', { sessionId, update }).catch(() => {});
    };
    const editor: Editor = { sessionId, client, capabilities, update, say: (text) => this.#writer.say(text) };
    const feed = new EventFeed(window, (event) => this.#show(event), closed);
    const commands = new HeadlessCommands(window, options);
    const needsMessage = (): void => this.#prompts.release('end_turn');
    const isPrompting = (): boolean => this.#prompts.isWaiting;
    const questions = new Questions({ session, feed, editor, workspace, needsMessage, isPrompting });
    this.id = sessionId;
    this.#window = window;
    this.#store = options.store;
    this.#refused = refused;
    this.#editor = editor;
    this.#writer = new UpdateWriter(update, workspace);
    this.#feed = feed;
    this.#commands = commands;
    this.#questions = questions;
    this.#prompts = new Prompts({ window, editor, commands, questions, cwd, files, closed });
    this.#offlineTimer = new Alarm(clock, () => this.#sayOffline());
    if (!workspace.isLocal)
      this.warnings.push(`This conversation works in \`${path}\` on ${this.#machine}, and not in the editor's folder.`);
  }

  get selectors(): ReturnType<typeof describeSelectors> {
    return describeSelectors(this.#window.session.status);
  }

  /** `followMove` takes the session's place once its conversation has moved. */
  start(followMove: (handover: Handover) => Promise<void>): void {
    for (const warning of this.#agentWarnings) this.#editor.say(quote(warning));
    this.#refused.follow((request, why) => this.#rejected(request, why));
    this.#window.session.subscribe({
      trouble: (sentence) => {
        if (sentence !== this.#lastTrouble) this.#editor.say(quote(sentence));
        this.#lastTrouble = sentence;
      },
    });
    const follow = (): boolean => {
      if (!this.#closed.signal.aborted) this.#changed();
      return false;
    };
    // The condition never holds, so it is checked at every change until the session or the connection ends.
    this.#window.until(follow, this.#closed.signal).catch((why: Refusal) => {
      this.#offlineTimer.clear();
      this.#questions.close();
      const runs = this.#prompts.takeRuns();
      const handOver = (): Promise<void> => followMove({ runs, next: this.#next });
      (why.code === 'moved' ? handOver() : Promise.reject(why)).catch(() => {
        for (const run of runs) run.fail(why);
        if (runs.length === 0) this.#editor.say(quote(why.message));
      });
    });
  }

  async prompt(blocks: readonly acp.ContentBlock[]): Promise<StopReason> {
    const { engine } = this.#window;
    if (engine.state.state === 'ended') throw engine.state.why ?? refusals.closed();
    engine.noteActivity();
    this.#writer.startPrompt();
    for (const warning of this.warnings.splice(0)) this.#editor.say(quote(warning));
    return this.#prompts.run(blocks);
  }

  cancel(): void {
    this.#prompts.cancel();
  }

  /** Resolves once the engine has made the change. */
  async select(id: string, value: unknown): Promise<void> {
    const { session } = this.#window;
    const request = toRequest(session.status, id, value);
    if (!request) return;
    if (!session.connection) throw remoteFileRefusals.unreachable(this.#machine);
    await confirmRequests(this.#window, () => session.request(request));
  }

  /** Leaves the turn running, its questions open, and whatever is unsent for the device's next window. */
  async close(): Promise<void> {
    const { session } = this.#window;
    this.#closed.abort();
    this.#offlineTimer.clear();
    this.#questions.close();
    this.#prompts.release('cancelled');
    const isFlushed = (): boolean => session.unsent.length === 0 || !session.connection;
    await this.#window.until(isFlushed, AbortSignal.timeout(FLUSH_MS)).catch(() => {});
    await this.#window.close();
    this.#store.markClosed(this.#window.id);
  }

  get #machine(): string {
    return this.#window.session.context.machineName ?? 'the engine';
  }

  async #followFrom(recent: RecentEntries, replays: boolean, next?: number): Promise<void> {
    const { all, hasOlder } = recent;
    if (replays && hasOlder) this.#editor.say(`> Earlier messages are left out: \`belay export ${this.id}\` has them.`);
    const first = replays ? (all[0]?.id ?? 0) : (all.at(-1)?.id ?? -1) + 1;
    const last = all.at(-1);
    // A reply that is streaming as the session resumes is sent from its start.
    const isStreaming = !replays && this.#window.session.status.turn && last?.kind === 'reply';
    this.#next = next ?? (isStreaming ? last.id : first);
    recent.follow(this.#next, (entry, fresh) => {
      // The copy that a move leaves ends with entries of its own, and the owner has others with the same ids.
      if (this.#window.session.status.moved && entry.id >= this.#next) return;
      this.#next = Math.max(this.#next, entry.id + 1);
      this.#prompts.noteEntry(entry);
      this.#feed.add(entry, fresh);
    });
    await this.#feed.after(() => {});
  }

  #show(event: TurnEvent): void {
    if (event.type === 'message' && this.#prompts.isOwn(event)) return;
    if (event.type === 'answer') this.#questions.noteAnswer(event);
    if (event.type !== 'end') this.#writer.write(event);
    else {
      const isAwaited = this.#prompts.noteEnd(event);
      if (isAwaited) this.#window.session.markSeen();
      // The response carries a failure, and would repeat it.
      this.#writer.write(isAwaited && event.outcome === 'failed' ? { ...event, outcome: 'done' } : event);
      if (event.changes) void this.#commands.reload();
    }
  }

  #changed(): void {
    const { session } = this.#window;
    this.#feed.readStatus();
    this.#questions.sync();
    this.#prompts.checkQueue();
    this.#publishState();
    if (!session.connection) {
      if (!this.#isSaidOffline) this.#offlineTimer.ensure(OFFLINE_MS);
      return;
    }
    this.#offlineTimer.clear();
    if (this.#isSaidOffline) this.#announce('info', `Connected to ${this.#machine} again.`);
    this.#isSaidOffline = false;
  }

  #publishState(): void {
    const { title } = this.#window.session.status;
    const { configOptions, modes } = this.selectors;
    const availableCommands = this.#prompts
      .listCommands()
      .map(({ name, description, hint }) => ({ name, description, input: hint ? { hint } : undefined }));
    this.#publish({ sessionUpdate: 'available_commands_update', availableCommands });
    this.#publish({ sessionUpdate: 'config_option_update', configOptions });
    if (modes) this.#publish({ sessionUpdate: 'current_mode_update', currentModeId: modes.currentModeId });
    if (title) this.#publish({ sessionUpdate: 'session_info_update', title: sanitizeLine(title) });
  }

  #publish(update: acp.SessionUpdate): void {
    const text = JSON.stringify(update);
    if (this.#published.get(update.sessionUpdate) !== text) this.#editor.update(update);
    this.#published.set(update.sessionUpdate, text);
  }

  #rejected(request: ControlRequest, why: Refusal): void {
    // A setting's refusal is in the response to whatever chose it, and a late withdrawal is followed by a stop.
    if (request.kind === 'answer') this.#editor.say(quote(why.message));
    if (request.kind === 'message' && !this.#prompts.fail(why, request.id))
      this.#editor.say(describeRefused(request, why));
  }

  #sayOffline(): void {
    const { state } = this.#window.engine;
    const why = state.state === 'reconnecting' && state.why ? ` ${state.why.message}` : '';
    this.#isSaidOffline = true;
    this.#announce('warning', `Reconnecting to ${this.#machine}, where any turn goes on.${why}`);
  }

  #announce(severity: acp.NoticeSeverity, title: string): void {
    if (this.#editor.capabilities.session?.notices) this.#editor.update({ sessionUpdate: 'notice', severity, title });
    else this.#editor.say(quote(title));
  }
}
