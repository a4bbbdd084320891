// The review screen's view model, which the terminal and the page both draw. No method throws: a failure is shown as
// `notice`. One review serves a conversation for as long as the window has it open.
import {
  type ChangedFile,
  type ChangeList,
  type Connection,
  type Hunk,
  messageOf,
  Refusal,
  type Revert,
  type ReviewComment,
  type ReviewScope,
} from '@belay/wire';
import { formatChanges } from '../diff/format-counts.ts';
import { type DiffLine, isCode } from '../diff/parse-patch.ts';
import type { Session } from '../session/session.ts';
import { ChangeLoader } from './change-loader.ts';
import { CommentEditor } from './comment-editor.ts';
import { Comments } from './comments.ts';
import { formatPath } from './describe.ts';
import { type Notice, PendingReverts } from './pending-reverts.ts';
import { ShownFile } from './shown-file.ts';

export const SCOPES: readonly { readonly kind: ReviewScope['kind']; readonly label: string }[] = [
  { kind: 'turn', label: 'Turn' },
  { kind: 'conversation', label: 'Conversation' },
  { kind: 'branch', label: 'Branch' },
];

export interface ReviewTarget {
  readonly scope: ReviewScope;
  /** The file to show first. */
  readonly path?: string;
  /** Runs after the review has closed itself, if the engine is too old to serve it. */
  fallBack(): void;
}

/** A revert that waits for the user to confirm it. */
interface Proposal {
  readonly question: string;
  readonly text: string;
  readonly revert: Revert;
}

const NOT_KEPT = 'This has not been read on this device. It will load when the connection is back.';

export class Review {
  isOpen = false;
  scope: ReviewScope = { kind: 'conversation' };
  /** Undefined until a list has arrived, from the device or the engine. */
  list: ChangeList | undefined;
  /** Why there is no list. */
  problem: string | undefined;
  shown: ShownFile | undefined;
  editor: CommentEditor | undefined;
  proposal: Proposal | undefined;
  notice: Notice | undefined;
  readonly #session: Session;
  readonly #loader: ChangeLoader;
  readonly #comments: Comments;
  readonly #listeners = new Set<() => void>();
  readonly #reverts: PendingReverts;
  /** The comments that were deleted since the review opened, oldest first. */
  #deleted: ReviewComment[] = [];
  #target: ReviewTarget | undefined;
  #connection: Connection | undefined;
  /** Increases with each request for a list, so that a late answer to an earlier one is dropped. */
  #attempt = 0;
  #isListing = false;
  #isListStale = false;
  #lastState = '';

  constructor(session: Session) {
    this.#session = session;
    this.#connection = session.connection;
    this.#loader = new ChangeLoader(session);
    this.#comments = new Comments(session, { changed: () => this.#changed(), trouble: (text) => this.#warn(text) });
    this.#try(() => this.#comments.load());
    session.subscribe({
      changed: () => this.#followSession(),
      // A revert's outcome brings its own list. This hears of its end before `PendingReverts` does.
      entry: ({ kind }) => (kind === 'result' || kind === 'end') && !this.#reverts.hasBegun && this.#refresh(),
    });
    this.#reverts = new PendingReverts(session, (outcome) =>
      this.#try(async () => {
        // The outcome comes with the new diff, so that the next revert is not chosen from the old one.
        if (this.isOpen) await this.#loadList('follow');
        this.notice = outcome;
      }),
    );
  }

  get comments(): readonly ReviewComment[] {
    return this.#comments.all;
  }

  /** How many comments `restoreComment` can bring back. */
  get deletedCount(): number {
    return this.#deleted.length;
  }

  get isBusy(): boolean {
    return this.#loader.isBusy;
  }

  /** Such as "3 files, +40 −12". */
  get totals(): string {
    return this.list ? formatChanges(this.list.total) : '';
  }

  /** The position of the shown file in the list, or -1. */
  get index(): number {
    return this.list?.files.findIndex(({ path }) => path === this.shown?.file.path) ?? -1;
  }

  /** The file on screen is never replaced under the reader. `reload` shows it as it is now. */
  get isShownStale(): boolean {
    return this.shown !== undefined && this.list?.files[this.index]?.id !== this.shown.file.id;
  }

  get isQuestionWaiting(): boolean {
    return this.#session.status.questions.length > 0;
  }

  /** What the reader should know about the conversation behind the review. */
  get status(): string | undefined {
    const { connection, status } = this.#session;
    const reverts = this.#reverts.isWaiting;
    if (!connection) return `Offline. This is what the device last saw${reverts ? ', and a revert waits' : ''}.`;
    if (this.isQuestionWaiting) return 'A question is waiting in the conversation.';
    if (reverts && status.held) return 'A revert waits in the queue, which a stop has paused.';
    if (this.#reverts.isRunning) return 'Reverting…';
    if (reverts) return status.turn ? 'A revert waits for the running turn to end.' : 'Reverting…';
    return status.turn ? 'A turn is running, so there may be more changes.' : undefined;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  open(target: ReviewTarget): void {
    this.isOpen = true;
    this.#try(() => this.#comments.load());
    this.showScope(target.scope, target);
  }

  close(): void {
    if (!this.finishComment()) return;
    this.isOpen = false;
    this.#deleted = [];
    this.#attempt++;
    this.#changed();
  }

  showScope(scope: ReviewScope, target?: ReviewTarget): void {
    if (!this.finishComment()) return;
    this.scope = scope;
    this.#target = target;
    this.list = this.shown = this.problem = this.proposal = this.notice = undefined;
    this.#try(() => this.#loadList('follow'));
  }

  /** Lists the files again, and shows the present state of the one that is on screen. */
  reload(): void {
    this.notice = undefined;
    this.#try(() => this.#loadList('follow'));
  }

  /** Without a file, this goes back to the list. */
  showFile(file?: ChangedFile): void {
    if (!this.finishComment()) return;
    this.notice = undefined;
    this.#show(file);
  }

  /** For a surface that shows the list and a file together. It does nothing while a named file is being looked for. */
  showFirst(): void {
    const [first] = this.list?.files ?? [];
    if (first && this.#target?.path === undefined) this.#show(first);
  }

  /** Shows the next or the previous file. */
  step(by: 1 | -1): void {
    const file = this.list?.files[this.index + by];
    if (file) this.showFile(file);
  }

  openFold(lines: readonly DiffLine[]): void {
    this.shown?.open(lines);
    this.#changed();
  }

  /** Asks the user whether to revert the hunk, or without one the whole file. */
  proposeRevert(part?: { readonly hunk: Hunk; readonly label: string }): void {
    const { shown } = this;
    if (!shown?.loaded || !this.finishComment()) return;
    const path = formatPath(shown.file.path);
    if (!shown.canRevert) return void this.#warn(`Its content is not shown, so revert it with /undo ${path}.`);
    const hunk = shown.canRevertHunks ? part?.hunk : undefined;
    const text = hunk ? `Revert ${part?.label} of ${path}` : `Revert ${path}`;
    const own =
      this.scope.kind === 'turn' ? '' : ` Any edits of your own in this ${hunk ? 'hunk' : 'diff'} are reverted too.`;
    const question = `${text}${shown.file.status === 'added' ? ', which deletes it' : ''}?${own}`;
    this.proposal = { question, text, revert: { scope: this.#exactScope, file: shown.file.id, hunk } };
    this.notice = undefined;
    this.#changed();
  }

  answerProposal(isConfirmed: boolean): void {
    const { proposal } = this;
    this.proposal = undefined;
    this.#try(() => proposal && isConfirmed && this.#reverts.send(proposal.text, proposal.revert));
  }

  startComment(line: DiffLine): void {
    if (!this.shown || !this.finishComment()) return;
    this.proposal = undefined;
    this.editor = new CommentEditor(this.#comments, this.shown.anchorAt(line));
    this.#changed();
  }

  editComment(comment: ReviewComment): void {
    if (!this.finishComment()) return;
    this.proposal = undefined;
    this.editor = new CommentEditor(this.#comments, comment, comment);
    this.#changed();
  }

  typeComment(text: string): void {
    this.notice = undefined;
    this.#try(() => text === this.editor?.text || this.editor?.change({ text }));
  }

  /** Moves the comment that is being written to the next or the previous line. */
  moveComment(by: 1 | -1): void {
    const { shown, editor } = this;
    const lines = shown?.diff?.lines.filter(isCode) ?? [];
    const from = editor && shown?.findLine(editor.anchor);
    const line = from && lines[lines.indexOf(from) + by];
    if (shown && line) this.#try(() => editor.change({ anchor: shown.anchorAt(line) }));
  }

  /** Returns false, and leaves the editor open, if its text cannot be saved. */
  finishComment(): boolean {
    const { editor } = this;
    if (editor?.isSaved) this.editor = undefined;
    else if (editor) this.#try(() => editor.change({}));
    this.#changed();
    return this.editor === undefined;
  }

  removeComment(comment: ReviewComment): void {
    this.#deleted.push(comment);
    this.#comments.remove(comment);
  }

  /** Brings back the comment that was deleted last. */
  restoreComment(): void {
    const comment = this.#deleted.pop();
    this.#try(() => comment && this.#comments.write(comment, comment.text, comment));
  }

  /** Sends all the comments as one message, and goes back to the conversation. */
  sendComments(): void {
    if (!this.finishComment()) return;
    if (this.comments.length === 0) this.#warn('There are no comments to send.');
    else this.#try(() => this.#comments.send().then(() => this.close()));
  }

  /** Call when the window leaves the conversation. */
  end(): Promise<void> {
    this.editor = undefined;
    this.close();
    return this.#comments.close();
  }

  get #exactScope(): ReviewScope {
    return { kind: this.scope.kind, turn: this.list?.turn ?? this.scope.turn };
  }

  /** `shown` says what becomes of the file on screen if it has changed. */
  async #loadList(shown: 'follow' | 'keep'): Promise<void> {
    const attempt = ++this.#attempt;
    const isCurrent = (): boolean => attempt === this.#attempt;
    const scope = this.#exactScope;
    [this.#isListing, this.#isListStale] = [true, false];
    try {
      // The last turn may be another one by now, so the kept list stands in for it only when offline.
      const isKnown = scope.kind !== 'turn' || scope.turn !== undefined || !this.#session.connection;
      const kept = this.list || !isKnown ? undefined : await this.#loader.readKeptList(scope);
      if (!isCurrent()) return;
      if (kept) this.#setList(kept, !this.#session.connection);
      const list = await this.#loader.fetchList(
        scope,
        (start) => isCurrent() && !this.list && this.#setList(start, false),
      );
      const old = this.shown;
      const next = old && shown === 'follow' ? await this.#loadSuccessor(old, list) : old;
      if (!isCurrent()) return;
      if (this.shown === old && next !== old) [this.shown, this.proposal] = [next, undefined];
      this.#setList(list, true);
      const path = this.#target?.path;
      if (path !== undefined) this.#warn(describeMiss(path, findByEnding(list.files, path).length));
      this.#target = undefined;
    } catch (error) {
      if (isCurrent()) this.#failList(error);
    } finally {
      if (isCurrent()) this.#isListing = false;
      if (isCurrent() && this.#isListStale) this.#refresh();
    }
  }

  #failList(error: unknown): void {
    const target = this.#target;
    if (error instanceof Refusal && error.code === 'unsupported' && target) {
      this.close();
      target.fallBack();
    } else if (!this.list) this.problem = isLinkFailure(error) ? NOT_KEPT : messageOf(error);
    else if (!isLinkFailure(error)) this.#warn(messageOf(error));
  }

  /** Only a final list can show that the end of a path names just one file. */
  #setList(list: ChangeList, isFinal: boolean): void {
    const isFirst = !this.list;
    const path = this.#target?.path;
    [this.list, this.problem] = [list, undefined];
    const exact = path === undefined ? undefined : list.files.find((file) => [file.path, file.oldPath].includes(path));
    const similar = path !== undefined && isFinal ? findByEnding(list.files, path) : [];
    const wanted = exact ?? (similar.length === 1 ? similar[0] : undefined);
    if (wanted && this.#target) this.#target = { ...this.#target, path: undefined };
    if (wanted || (isFirst && path === undefined && list.total.files === 1)) this.#show(wanted ?? list.files[0]);
    else if (this.shown && !this.shown.loaded) this.#show(list.files[this.index]);
    this.#changed();
  }

  #show(file: ChangedFile | undefined): void {
    const shown = file && new ShownFile(file);
    [this.shown, this.proposal] = [shown, undefined];
    this.#try(() => shown && this.#loadFile(shown));
  }

  /** Loads the file as the list has it, before it replaces the old one, so that the reader keeps their place. */
  async #loadSuccessor(old: ShownFile, { files }: ChangeList): Promise<ShownFile | undefined> {
    const file = files.find(({ path }) => path === old.file.path);
    if (file?.id === old.file.id) return old;
    const next = file && new ShownFile(file);
    if (next) await this.#loadFile(next);
    return next;
  }

  async #loadFile(shown: ShownFile): Promise<void> {
    try {
      shown.load(await this.#loader.readFile(this.#exactScope, shown.file.id));
    } catch (error) {
      shown.problem = isLinkFailure(error) ? NOT_KEPT : messageOf(error);
    }
  }

  /** At most one refresh is under way, however fast a turn changes files. */
  #refresh(): void {
    if (!this.isOpen) return;
    if (this.#isListing) this.#isListStale = true;
    else this.#try(() => this.#loadList('keep'));
  }

  #followSession(): void {
    const { connection } = this.#session;
    if (connection && connection !== this.#connection) this.#refresh();
    this.#connection = connection;
    this.#comments.connect();
    // A streaming reply changes the session many times a second, and none of that is on this screen.
    const state = this.status ?? '';
    if (state !== this.#lastState) this.#changed();
    this.#lastState = state;
  }

  #try(work: () => unknown): void {
    const run = async (): Promise<unknown> => work();
    run()
      .catch((error: unknown) => this.#warn(messageOf(error)))
      .finally(() => this.#changed());
    this.#changed();
  }

  #warn(text: string): void {
    this.notice = { tone: 'warning', text };
    this.#changed();
  }

  #changed(): void {
    for (const listener of this.#listeners) listener();
  }
}

const findByEnding = (files: readonly ChangedFile[], ending: string): ChangedFile[] =>
  files.filter(({ path, oldPath }) => [path, oldPath].some((each) => each?.endsWith(`/${ending}`)));

const describeMiss = (path: string, matches: number): string =>
  `${formatPath(path)} ${matches > 0 ? `matches ${matches} files: choose one from the list` : 'is not among these changes'}.`;

const isLinkFailure = (error: unknown): boolean => error instanceof Refusal && !error.final;
