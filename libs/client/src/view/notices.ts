// The notice that a window shows above its composer, such as a command's output or a warning, and when it is cleared.
import type { ControlRequest } from '@belay/conversation';
import { Alarm, type Clock, Refusal } from '@belay/wire';
import type { Ack } from '../session/outbox.ts';
import type { Session } from '../session/session.ts';
import { type Advice, describeError } from '../text/describe-error.ts';
import type { View } from './view.ts';

type Notice = View['notice'];

/** A problem is reported again at each retry, so it has ended if there is no report for this long. */
const TROUBLE_MS = 7_000;
/** The codes of the refusals that a new connection makes untrue. */
const CONNECTION_CODES = ['offline', 'far-unreachable', 'relay-unreachable', 'lost', 'closed', 'no-answer'];
const OTHER_WINDOW: Notice = { tone: 'info', text: 'Another window is open on this conversation.' };
/** The engine refuses the whole message, though the other window may have sent only a part of it. */
const REPEATED =
  'This message was not sent, because another window had already sent some or all of it. Delete what is already in the conversation, and Enter sends the rest.';
/** By the engine's outcome, what had happened to a message before an edit or a withdrawal of it arrived. */
const MISSED: Readonly<Record<string, string>> = {
  late: 'had already started',
  superseded: 'had already been changed or withdrawn',
};
const CONSEQUENCES: Readonly<Record<string, string>> = {
  message: 'your edit is back in the composer',
  hold: 'an edit cannot replace it',
};

export class Notices {
  /** Whether the notice is a warning or the output of a command. Escape then only closes the notice. */
  takesEscape = false;
  /** What is shown for as long as it holds, whenever there is no other notice. */
  #standing: Notice;
  #cancel: (() => void) | undefined;
  readonly #changed: () => void;
  readonly #troubleTimer: Alarm;
  #notice: Notice;
  #connectionWarning: Notice;
  #checkedForOthers = false;

  constructor(clock: Clock, changed: () => void) {
    this.#changed = changed;
    this.#troubleTimer = new Alarm(clock, () => this.clear());
  }

  get isShown(): boolean {
    return this.#notice !== undefined;
  }

  /** With no other notice, this mentions unsent comments or another open window. */
  current({ controls }: Session, unsentComments?: Notice): Notice {
    const { joined, others, holder } = controls;
    if (joined && !this.#checkedForOthers && others.length > 0) this.#notice ??= OTHER_WINDOW;
    // The other window may turn out to be dead.
    if (this.#notice === OTHER_WINDOW && (others.length === 0 || holder)) this.#notice = undefined;
    this.#checkedForOthers ||= joined;
    if (this.#standing && (!this.#notice || this.#notice === OTHER_WINDOW)) return this.#standing;
    if (unsentComments && (!this.#notice || this.#notice === OTHER_WINDOW)) return unsentComments;
    return this.#notice;
  }

  /** Call with each session that the window opens. */
  follow(session: Session): void {
    this.#checkedForOthers = false;
    session.subscribe({
      rejected: (request, ack) => this.#rejected(request, ack),
      trouble: (text) => this.trouble(text),
      joined: () => {
        if (this.#notice && this.#notice === this.#connectionWarning) this.clear();
      },
    });
  }

  /** With `cancel`, the notice describes work in progress, which Escape cancels. */
  setStanding(notice: Notice, cancel?: () => void): void {
    this.#standing = notice;
    this.#cancel = cancel;
    this.#changed();
  }

  /** Returns whether there was work to cancel. */
  cancelStanding(): boolean {
    const cancel = this.#cancel;
    cancel?.();
    return cancel !== undefined;
  }

  /** Closing a question is a no. Progress stays, since its work goes on. */
  dismissStanding(shown: Notice): void {
    if (shown !== this.#standing || shown?.tone !== 'warning') return;
    this.cancelStanding();
    this.setStanding(undefined);
  }

  /** Unlike a command's output, this does not take Escape from the turn. */
  inform(text: string): void {
    this.#show({ tone: 'info', text }, false);
  }

  showOutput(text: string): void {
    this.#show(text ? { tone: 'info', text } : undefined, text !== '');
  }

  warn(text: string): void {
    this.#show({ tone: 'warning', text }, true);
  }

  fail(error: unknown, advice?: Advice): void {
    this.warn(describeError(error, advice));
    if (error instanceof Refusal && CONNECTION_CODES.includes(error.code)) this.#connectionWarning = this.#notice;
  }

  trouble(text: string): void {
    this.warn(text);
    this.#troubleTimer.set(TROUBLE_MS);
  }

  #rejected({ kind }: ControlRequest, { outcome, sentence = 'The engine refused that.' }: Ack): void {
    const missed = MISSED[outcome];
    if (outcome === 'repeat') this.warn(REPEATED);
    else this.warn(missed ? `That message ${missed}, so ${CONSEQUENCES[kind] ?? 'it was not withdrawn'}.` : sentence);
  }

  /** Tells the user that `/withdrawn` can bring the text back. */
  textSaved(what: 'message' | 'edit'): void {
    const text = `${what === 'message' ? 'Withdrawn' : 'The edit was cancelled'}. /withdrawn brings its text back.`;
    this.#show({ tone: 'info', text, action: { label: 'Bring it back', command: '/withdrawn' } }, false);
  }

  /** `why` is a clause that follows "since". */
  inputRecovered(conversations: readonly string[], why: string): void {
    const ids = conversations.map((id) => id.slice(0, 8)).join(', ');
    if (ids) this.warn(`What you had not yet sent to ${ids} is in the composer, since ${why}.`);
  }

  clear(): void {
    this.#show(undefined, false);
  }

  #show(notice: Notice, takesEscape: boolean): void {
    this.#troubleTimer.clear();
    this.#notice = notice;
    this.takesEscape = takesEscape;
    this.#changed();
  }
}
