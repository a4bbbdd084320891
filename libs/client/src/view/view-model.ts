// A window with a user at it. This is the `Surface` that both the terminal and the page draw and send their input to.

import type { Choice, Clip, Values } from '@belay/conversation';
import { messageOf } from '@belay/wire';
import { selectFiles } from '../attachments/selected-files.ts';
import { WaitingElsewhere } from '../board/waiting-elsewhere.ts';
import { REWIND_PROMPT } from '../commands/built-in/rewind.ts';
import type { CommandContext } from '../commands/command.ts';
import { isCommand, runCommand } from '../commands/command-table.ts';
import { complete } from '../commands/completion.ts';
import { Composer, type SendOptions } from '../composer/composer.ts';
import type { ConnectionListener } from '../connection/engine-connection.ts';
import { EngineQueries } from '../connection/engine-queries.ts';
import type { PickedFile } from '../device/device-files.ts';
import { type Arrival, LazyMoves } from '../follow/lazy-moves.ts';
import { WindowPorts } from '../ports/window-ports.ts';
import { PathResolver } from '../remote/path-links.ts';
import { RemoteFiles } from '../remote/remote-files.ts';
import { LazyReview } from '../review/lazy-review.ts';
import type { NewMessage, Session } from '../session/session.ts';
import { describeError } from '../text/describe-error.ts';
import { Window } from '../window/window.ts';
import type { WindowOptions } from '../window/window-options.ts';
import { findRepliedTo, isDenial } from './denial-reason.ts';
import { NoModelHint } from './no-model-hint.ts';
import { Notices } from './notices.ts';
import { PresenceReporter } from './presence-reporter.ts';
import type { Scrollback } from './scrollback.ts';
import type { Completion, HostActions, PathUrls, Surface } from './surface-api.ts';
import { UnreadNotes } from './unread-notes.ts';
import type { View } from './view.ts';
import { ViewBuilder } from './view-builder.ts';

const DOUBLE_PRESS_MS = 800;

/** The parts that are made anew for each conversation that the window opens. */
interface OpenConversation {
  readonly session: Session;
  readonly composer: Composer;
  readonly builder: ViewBuilder;
  readonly queries: EngineQueries;
  readonly paths: PathResolver;
  readonly presence: PresenceReporter;
  readonly review: LazyReview;
}

export class ViewModel implements Surface {
  readonly window: Window;
  readonly remoteFiles: RemoteFiles;
  /** Set if the window has ended to follow its conversation. The surface then opens a window there. */
  arrival: Arrival | undefined;
  /** Set once the window has closed, if that cut a move short. */
  closingRemark: string | undefined;
  readonly #options: WindowOptions;
  readonly #listeners = new Set<() => void>();
  readonly #noModel = new NoModelHint();
  readonly #notices: Notices;
  readonly #unread: UnreadNotes;
  readonly #ports: WindowPorts;
  #elsewhere: WaitingElsewhere | undefined;
  #host: HostActions = {};
  #moves: LazyMoves | undefined;
  /** Set before `open` resolves. */
  #open!: OpenConversation;
  #view: View | undefined;
  #stale = true;
  #quit = false;
  /** The conversation and the question that were on screen when the user began the draft. */
  #replyTo: { readonly session: Session; readonly question: number | undefined } | undefined;
  #idleEscapeAt = Number.NEGATIVE_INFINITY;
  #notifyScheduled = false;

  /** Resolves when there is something to show. `host` may be a promise, so that a surface can load during the dial. */
  static async open(options: WindowOptions, host: HostActions | Promise<HostActions> = {}): Promise<ViewModel> {
    const { attach = [], transport, firstMessage } = options;
    // A file that cannot be sent is refused before anything is dialled.
    const files = selectFiles(attach, transport.machine);
    const model = new ViewModel(options);
    [model.#host] = await Promise.all([host, model.window.open()]);
    if (firstMessage !== undefined) await model.#sendFirst({ text: firstMessage, files });
    else if (attach.length > 0) model.#open.composer.attach(attach);
    model.#unread.watchDevice();
    model.#watchElsewhere();
    if (options.firstNotice) model.#notices.inform(options.firstNotice);
    model.#getMoves().changed();
    return model;
  }

  private constructor(options: WindowOptions) {
    const changed = (): void => this.#changed();
    this.#options = options;
    this.#notices = new Notices(options.clock, changed);
    this.#unread = new UnreadNotes(options, changed);
    this.#ports = new WindowPorts(options, {
      changed,
      failed: (error) => this.#notices.fail(error),
      linksChanged: () => this.#open.builder.redraw(),
    });
    this.window = new Window(options, {
      opened: (session) => this.#opened(session),
      expectsReply: () => this.remoteFiles.busy || (this.#open?.review.current?.isBusy ?? false),
      changed: () => {
        this.remoteFiles.retryWaiting();
        this.#moves?.changed();
        changed();
      },
      movedAway: (conversations) => this.#attempt(this.#getMoves().deliver(conversations)),
    });
    this.remoteFiles = new RemoteFiles(options, () => this.session);
  }

  get session(): Session {
    return this.#open.session;
  }

  get view(): View {
    if (this.#stale || !this.#view) {
      const { state } = this.window.engine;
      const sentence = state.state === 'ended' && state.why ? describeError(state.why, this.#host.advice) : undefined;
      const ended = state.state === 'ended' ? { sentence } : this.#quit ? {} : undefined;
      const notice =
        this.#notices.current(this.session, this.#open.review.hint) ??
        this.#unread.hint ??
        this.#ports.hint ??
        this.#noModel.current(this.session);
      const { current } = this.#open.review;
      const review = current?.isOpen && !ended ? current : undefined;
      const parts = { notes: this.#unread.counts, elsewhere: this.#elsewhere?.current, notice, ended, review };
      this.#view = this.#open.builder.build({ ...parts, ports: this.#ports.listed }, this.#view);
      this.#stale = false;
    }
    return this.#view;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  type(text: string): void {
    if (this.#ignoresKeys) return;
    this.#open.builder.grace.extend();
    const { draft, question } = this.view;
    if (draft === '')
      this.#replyTo = { session: this.session, question: findRepliedTo(question, this.#options.clock.now()) };
    this.#open.composer.type(text);
  }

  enter({ steer = false }: { readonly steer?: boolean } = {}): void {
    const { composer } = this.#open;
    const { watching, draft } = this.view;
    this.#unread.dismissHint();
    this.#ports.dismissHint();
    this.#notices.clear();
    if (watching) composer.takeKeyboard();
    else if (isCommand(draft)) this.#attempt(runCommand(draft, this.#commandContext(), 'composer'));
    else if (!this.attachIfPaths(draft)) this.#attempt(composer.send({ steer, ...this.#findDenial() }));
    // A terminal without bracketed paste types a dropped path into the draft. If it was attached, the text is cleared.
    else if (!this.#notices.isShown) composer.type('');
  }

  run(command: string): void {
    this.#attempt(runCommand(command, this.#commandContext(), 'shortcut'));
  }

  complete(text: string, outdated?: () => void): Promise<readonly Completion[]> {
    return complete(text, this.#commandContext(), outdated);
  }

  attachIfPaths(pasted: string): boolean {
    if (this.#ignoresKeys || isCommand(this.view.draft)) return false;
    try {
      const picked = this.#options.files?.recognise(pasted);
      if (picked) this.#open.composer.attach(picked);
      return picked !== undefined;
    } catch (error) {
      this.#notices.warn(messageOf(error));
      return true;
    }
  }

  pasteImage(): void {
    const { files } = this.#options;
    if (files && !this.#ignoresKeys) this.attach(files.clipboardImage().then((image) => [image]));
  }

  attach(picked: Promise<readonly PickedFile[]>): void {
    const { composer } = this.#open;
    this.#attempt(picked.then((files) => composer.attach(files)));
  }

  detach(file: string): void {
    this.#open.composer.detach(file);
  }

  answer(question: number, choice: Choice, values?: Values): void {
    const shown = this.view.question;
    if (shown?.id === question && !shown.answered && !shown.isReadOnly)
      this.#attempt(this.session.answer(question, choice, values));
  }

  stop(): void {
    this.#attempt(this.session.stop());
  }

  escape(): void {
    const { takesEscape } = this.#notices;
    this.#notices.clear();
    if (takesEscape || this.#notices.cancelStanding()) return;
    const { editing, watching, turn, draft } = this.view;
    if (editing && !watching) this.cancelEdit();
    else if (turn) this.stop();
    else if (draft === REWIND_PROMPT) this.type('');
    else if (draft === '' && !watching) {
      const now = this.#options.clock.now();
      if (now - this.#idleEscapeAt < DOUBLE_PRESS_MS) this.type(REWIND_PROMPT);
      this.#idleEscapeAt = now;
    }
  }

  /** Closes the notice. Unlike Escape, this never cancels an edit or stops the turn. */
  dismiss(): void {
    const { review } = this.#open;
    if (this.view.notice === review.hint) review.dismissHint();
    if (this.view.notice === this.#ports.hint) this.#ports.dismissHint();
    this.#noModel.dismiss(this.view.notice);
    this.#notices.dismissStanding(this.view.notice);
    this.#notices.clear();
  }

  edit(message: string): void {
    if (!this.view.watching) this.#attempt(this.#open.composer.edit(message));
  }

  /** Lets the message that is being edited run as it was. */
  cancelEdit(): void {
    this.#attempt(this.#open.composer.cancelEdit());
  }

  /** Opens `view.leftDraft`. The present draft is kept, and takes its place there. */
  swapDraft(): void {
    this.#open.composer.swapDraft();
  }

  withdraw(message: string): void {
    this.#attempt(this.#open.composer.withdraw(message));
  }

  expand(clip: Clip): Promise<string> {
    return this.session.blobs.bestText(clip);
  }

  async resolvePaths(written: readonly string[]): Promise<PathUrls> {
    if (this.#options.isGuest) return new Map();
    const isLink = (each: string): boolean => /^https?:\/\//i.test(each);
    const paths = written.filter((each) => !isLink(each));
    const since = this.#open.builder.workStartedAt ?? Number.POSITIVE_INFINITY;
    const files = paths.length > 0 ? await this.#open.paths.resolve(paths, since) : [];
    return new Map([...files, ...(await this.#ports.resolveLinks(written.filter(isLink)))]);
  }

  /** The scrollback serves only the conversation that is open now. */
  createScrollback(): Scrollback {
    return this.#open.builder.createScrollback();
  }

  suspendWith(suspend: () => void): void {
    this.session.handOver();
    this.#ports.suspendWith(suspend);
  }

  noteActivity(): void {
    this.window.engine.noteActivity();
    this.#open.presence.noteActivity();
  }

  /** Call when the window is shown or hidden. */
  setPresent(present: boolean): void {
    this.#open.presence.report(present);
  }

  /** With a `successor`, the connection stays open and passes to that. */
  async close(successor?: ConnectionListener): Promise<void> {
    this.#elsewhere?.close();
    if (this.#moves) this.closingRemark = await this.#moves.close();
    await this.#ports.close();
    await Promise.all([this.#open?.review.end(), this.remoteFiles.close(), this.window.close(successor)]);
    this.#unread.close();
  }

  async #sendFirst(message: NewMessage): Promise<void> {
    try {
      await this.window.confirmMode();
      await this.session.send(message);
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  #watchElsewhere(): void {
    const { machines, clock } = this.#options;
    const shown = (): string => this.session.replica.about.conversation;
    this.#elsewhere = machines && new WaitingElsewhere(machines, { clock, shown, changed: () => this.#changed() });
    this.#stale = true;
  }

  #getMoves(): LazyMoves {
    const { store, clock, machines, directory = { list: async () => [] } } = this.#options;
    this.#moves ??= new LazyMoves({
      ...{ store, clock, machines, directory },
      window: this.window,
      notices: this.#notices,
      advice: () => this.#host.advice,
      arrived: (machine, firstNotice) => {
        const target = { mode: 'existing', conversation: this.session.replica.about.conversation } as const;
        if (!this.#quit) this.arrival = { machine, options: { target, windowId: this.window.id, firstNotice } };
        this.#quit = true;
        this.#changed();
      },
    });
    return this.#moves;
  }

  get #ignoresKeys(): boolean {
    const { watching } = this.view;
    return watching !== undefined && !watching.keepsKeys;
  }

  #findDenial(): Pick<SendOptions, 'steer' | 'denies'> {
    const { question, draft, editing } = this.view;
    if (!question || editing) return {};
    const isReply = this.#replyTo?.session === this.session && this.#replyTo.question === question.id;
    if (!(isReply && !question.answered) && !isDenial(draft, question)) return {};
    const since = this.session.status.questions.find(({ id }) => id === question.id)?.at;
    return { steer: true, denies: { question: question.id, since } };
  }

  #opened(session: Session): Composer {
    const changed = (): void => this.#changed();
    const composer = new Composer(session, this.#notices, changed);
    this.#notices.follow(session);
    void this.#open?.review.end();
    this.#open = {
      session,
      composer,
      builder: new ViewBuilder(session, composer, changed, this.#open?.builder),
      queries: new EngineQueries(session.context),
      paths: new PathResolver(this.remoteFiles, session.context),
      presence: new PresenceReporter(session),
      review: new LazyReview(session, changed),
    };
    return composer;
  }

  #commandContext(): CommandContext {
    const { session, composer, queries, builder, review } = this.#open;
    return {
      session,
      composer,
      queries,
      review,
      window: this.window,
      moves: this.#getMoves(),
      remoteFiles: this.remoteFiles,
      ports: this.#ports,
      files: this.#options.files,
      host: this.#host,
      view: this.view,
      shownChars: builder.shownChars,
      say: (text) => this.#notices.showOutput(text),
      quit: () => {
        this.#quit = true;
        this.#changed();
      },
    };
  }

  /** Shows a failure of the work as a notice. */
  #attempt(work: Promise<unknown>): void {
    this.#changed();
    work.catch((error: unknown) => this.#notices.fail(error, this.#host.advice));
  }

  /** Any number of changes in one task cause a single call to each listener. */
  #changed(): void {
    if (!this.#options.isGuest) this.#unread.follow(this.window.engine);
    if (!this.#options.isGuest && this.#open) this.#ports.follow(this.session);
    this.#stale = true;
    if (this.#notifyScheduled) return;
    this.#notifyScheduled = true;
    queueMicrotask(() => {
      this.#notifyScheduled = false;
      for (const listener of this.#listeners) listener();
    });
  }
}
