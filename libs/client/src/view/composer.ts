// What becomes of the draft: a message, an edit of one that has not run yet, or a withdrawal.
import {
  type Attachment,
  type Clip,
  type ControlRequest,
  fitsMessage,
  newId,
  type Task,
  taskSchema,
} from '@belay/conversation';
import { commandRefusals, refusals } from '@belay/wire';
import type { Chat } from '../chat/chat.ts';
import { withCaptured } from '../chat/tray.ts';
import { keepWithdrawn } from '../chat/withdrawn.ts';
import type { DeviceFiles } from '../device-files.ts';
import type { Pending } from '../view.ts';
import { waiting } from './pending.ts';

/** What a command sends in place of the draft's own text. */
export interface Instead {
  readonly text?: string;
  readonly task?: Task;
}

export class Composer {
  readonly #chat: Chat;
  readonly #files: DeviceFiles | undefined;
  readonly #kept: (what: 'message' | 'edit') => void;
  #preparing: readonly Pending[] = [];

  /** `kept` is called when text has gone where `/withdrawn` finds it. */
  constructor(chat: Chat, files: DeviceFiles | undefined, kept: (what: 'message' | 'edit') => void) {
    this.#kept = kept;
    this.#files = files;
    this.#chat = chat;
  }

  /** Messages whose files are still being captured. */
  get preparing(): readonly Pending[] {
    return this.#preparing;
  }

  /** Rejects with the draft and the tray as they were. */
  async send(steer: boolean, instead: Instead = {}): Promise<void> {
    const { drafts, edits, timeline, tray } = this.#chat;
    const edited = edits.message;
    const { text = drafts.own.text, task } = instead;
    if (task && !taskSchema.safeParse(task).success) throw commandRefusals.tooLong();
    if (!fitsMessage(text)) throw refusals.messageTooLong();
    if (text.trim() === '' && tray.chips.length === 0) {
      drafts.type('');
      const next = timeline.status.held && !edits.pending ? timeline.status.queue[0] : undefined;
      if (edited) await this.withdraw(edited);
      if (next) await this.#chat.ask({ kind: 'go', message: next.id });
      return;
    }
    const original = edited ? edits.original(edited) : undefined;
    const aim = task ? { task } : { steer: steer || original?.steer };
    const replaces = edited ? edits.versions(edited) : undefined;
    await this.#store({ id: newId(), kind: 'message', text, ...aim, replaces, earlierSource: original?.source });
  }

  /** The message stays where it is, and does not start, until the edit is sent or given up. */
  async edit(message: string): Promise<void> {
    const { drafts, edits, blobs } = this.#chat;
    if (this.#isPreparing(message)) await this.#chat.inTurn(async () => {});
    const body = edits.original(message)?.body;
    const text = body?.whole ? await blobs.whole(body) : body?.text;
    if (text === undefined || !edits.mayBegin) return;
    this.#chat.pinned = true;
    drafts.beginEdit(message, text);
  }

  async giveUpEdit(message: string): Promise<void> {
    const { drafts, edits, replica } = this.#chat;
    const changed = this.#changedText(message);
    drafts.endEdit();
    await Promise.all([
      edits.release(message),
      this.#chat.inTurn(async () => {
        if (changed.length === 0) return;
        await replica.shelf.write(await keepWithdrawn(replica, changed), 'lazy');
        this.#kept('edit');
      }),
    ]);
  }

  /** An open edit of it goes too. */
  async withdraw(message: string): Promise<void> {
    const chat = this.#chat;
    const { drafts, edits, replica } = chat;
    if (this.#isPreparing(message)) await chat.inTurn(async () => {});
    const texts = [edits.original(message)?.body ?? [], this.#changedText(message)].flat();
    const kept = texts.filter(({ text }) => text !== '');
    const messages = edits.versions(message);
    const edit = edits.message === message ? drafts.own.text : undefined;
    if (edit !== undefined) drafts.endEdit();
    try {
      await chat.ask({ kind: 'withdraw', messages }, await keepWithdrawn(replica, kept));
    } catch (error) {
      if (edit !== undefined && edits.mayBegin) drafts.beginEdit(message, edit);
      else if (edit) drafts.restore(edit);
      throw error;
    }
    if (kept.length > 0) this.#kept('message');
  }

  /** The message enters the outbox in the transaction that takes it out of the draft and the tray. */
  async #store(message: ControlRequest<'message'>): Promise<void> {
    const chat = this.#chat;
    // A task has no use for files, so they stay for the next message.
    const chips = message.task ? [] : chat.tray.chips;
    const shown = { ...waiting(message), files: chips.map(({ name }) => name) };
    chat.pinned = true;
    this.#preparing = [...this.#preparing, shown];
    await chat.tray.send(chips, (emptied) =>
      chat.drafts.send((source, cleared) => {
        const put = (files: Attachment[]): Promise<void> =>
          chat.outbox.put({ ...message, source, files: files.length > 0 ? files : undefined }, [...cleared, emptied()]);
        return chat
          .inTurn(() => withCaptured(chips, this.#files, put))
          .finally(() => {
            this.#preparing = this.#preparing.filter((each) => each !== shown);
          });
      }),
    );
  }

  #isPreparing(message: string): boolean {
    return this.#preparing.some(({ id }) => id === message);
  }

  /** The draft, if it is an edit of this message and says something else. */
  #changedText(message: string): Clip[] {
    const { drafts, edits } = this.#chat;
    const { text } = drafts.own;
    return edits.message === message && text !== '' && text !== edits.original(message)?.body.text ? [{ text }] : [];
  }
}
