// Builds the view from a window's session and composer, and keeps the blocks in step with the transcript.
import { isAnswerable } from '@belay/conversation';
import type { Composer } from '../composer/composer.ts';
import type { Session } from '../session/session.ts';
import { toGuestQuestion } from '../sharing/guest-view.ts';
import { nextAlert } from './alerts.ts';
import { Blocks } from './blocks.ts';
import { describeConnection, describeConversation } from './conversation-status.ts';
import { KeyboardGracePeriod } from './keyboard-grace-period.ts';
import { OpenQuestion } from './open-question.ts';
import { listPending } from './pending-list.ts';
import { Scrollback } from './scrollback.ts';
import type { View } from './view.ts';

/** The parts of a view that belong to the window and not to one conversation. */
type WindowParts = Pick<View, 'notes' | 'ports' | 'elsewhere' | 'notice' | 'ended' | 'review'>;

export class ViewBuilder {
  readonly grace: KeyboardGracePeriod;
  readonly #session: Session;
  readonly #composer: Composer;
  readonly #blocks: Blocks;
  readonly #question: OpenQuestion;
  #epoch: number;
  #deviceId: string | undefined;
  #workStartedAt: number | undefined;

  /** `previous` is the builder of the window's last conversation, whose window-wide state this one carries on. */
  constructor(session: Session, composer: Composer, changed: () => void, previous?: ViewBuilder) {
    this.#session = session;
    this.#composer = composer;
    this.grace = previous?.grace ?? new KeyboardGracePeriod(session.context.clock, changed);
    this.#epoch = previous ? previous.#epoch + 1 : 1;
    this.#deviceId = previous ? previous.#deviceId : undefined;
    this.#workStartedAt = previous?.workStartedAt;
    this.#question = new OpenQuestion(session.blobs, changed);
    this.#blocks = new Blocks((device) => this.#isOwn(device), session.context.isGuest, {
      expand: (clip) => session.blobs.bestText(clip),
      changed,
    });
    session.subscribe({
      reset: (entries, older) => {
        if (this.#blocks.all.length > 0 || older) this.#epoch++;
        this.#blocks.reset(entries, older);
        this.#workStartedAt ??= entries.findLast(({ kind }) => kind === 'message')?.at;
      },
      entry: (entry) => {
        this.#blocks.add(entry);
        this.#workStartedAt ??= entry.at;
      },
    });
  }

  /** The engine's time of the last message before this window opened, or else of the first entry since. */
  get workStartedAt(): number | undefined {
    return this.#workStartedAt;
  }

  /** Roughly how many characters of the transcript are in the view. */
  get shownChars(): number {
    return this.#blocks.weight;
  }

  /** Has the surface draw the blocks again. */
  redraw(): void {
    this.#epoch++;
  }

  createScrollback(): Scrollback {
    return new Scrollback(this.#session, (device) => this.#isOwn(device));
  }

  build(parts: WindowParts, previous: View | undefined): View {
    const [session, composer] = [this.#session, this.#composer];
    const { engine, machineName: machine, clock } = session.context;
    const { state } = engine.state;
    const holder = state === 'connected' ? session.controls.holder : undefined;
    const blocks = this.#blocks.all;
    const question = state === 'ended' ? undefined : session.status.questions.find(isAnswerable);
    this.grace.follow(holder !== undefined && !parts.ended);
    const view: View = {
      ...parts,
      ...describeConversation(session),
      connection: describeConnection(engine, machine),
      epoch: this.#epoch,
      blocks,
      older: this.#blocks.older,
      question: question && this.#question.describe(question, engine.localTime(question.at), session.unsent),
      pending: listPending(session, composer.preparing, blocks, (device) => this.#isOwn(device)),
      draft: composer.text,
      leftDraft: composer.leftDraft,
      tray: composer.files,
      editing: composer.editing,
      watching: holder && {
        from: this.#isOwn(holder.device.id) ? 'another window' : holder.device.name,
        draft: composer.textOf(holder.draft),
        keepsKeys: this.grace.active,
      },
    };
    if (view.guest) return { ...view, question: view.question && toGuestQuestion(view.question) };
    return { ...view, alert: nextAlert(previous, view, clock.now()) };
  }

  /** Until the engine has said which device this is, every device counts as this one. */
  #isOwn(device: string): boolean {
    this.#deviceId = this.#session.context.engine.greeting?.welcome.device ?? this.#deviceId;
    return device === (this.#deviceId ?? device);
  }
}
