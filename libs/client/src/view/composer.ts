// What becomes of the draft: a message, an edit of one that has not run yet, or a withdrawal.
import { type Attachment, type ControlRequest, fitsMessage, newId, type Task, taskSchema } from '@belay/conversation';
import { commandRefusals, refusals } from '@belay/wire';
import type { Chat } from '../chat/chat.ts';
import { retires } from '../chat/outbox.ts';
import { withCaptured } from '../chat/tray.ts';
import type { DeviceFiles } from '../device-files.ts';
import type { Pending } from '../view.ts';
import { waiting } from './pending.ts';

interface Edit {
  readonly message: string;
  /** It and all its earlier versions. */
  readonly versions: string[];
  readonly steer: boolean | undefined;
}

/** What a command sends in place of the draft's own text. */
export interface Instead {
  readonly text?: string;
  readonly task?: Task;
}

export class Composer {
  readonly #chat: Chat;
  readonly #files: DeviceFiles | undefined;
  #edit: Edit | undefined;
  #preparing: readonly Pending[] = [];

  constructor(chat: Chat, files: DeviceFiles | undefined) {
    this.#files = files;
    this.#chat = chat;
  }

  get editing(): string | undefined {
    return this.#edit?.message;
  }

  /** Messages whose files are still being captured. */
  get preparing(): readonly Pending[] {
    return this.#preparing;
  }

  /** Rejects with the draft and the tray as they were. */
  async send(steer: boolean, instead: Instead = {}): Promise<void> {
    const { drafts, timeline, tray } = this.#chat;
    const edit = this.#edit;
    const { text = drafts.own.text, task } = instead;
    if (task && !taskSchema.safeParse(task).success) throw commandRefusals.tooLong();
    if (!fitsMessage(text)) throw refusals.messageTooLong();
    this.#edit = undefined;
    if (text.trim() === '' && tray.chips.length === 0) {
      drafts.type('');
      const next = timeline.status.held ? timeline.status.queue[0] : undefined;
      if (edit) await this.#chat.ask({ kind: 'withdraw', messages: edit.versions });
      else if (next) await this.#chat.ask({ kind: 'go', message: next.id });
      return;
    }
    try {
      const aim = task ? { task } : { steer: steer || edit?.steer };
      await this.#store({ id: newId(), kind: 'message', text, ...aim, replaces: edit?.versions });
    } catch (error) {
      this.#edit = edit;
      throw error;
    }
  }

  /** The message stays where it is until the edit is sent. */
  async edit(message: string): Promise<void> {
    const { drafts, timeline, blobs, tray } = this.#chat;
    const unsent = this.#unsent(message);
    const queued = timeline.status.queue.find(({ id }) => id === message);
    const text = unsent?.text ?? (queued && (await blobs.whole(queued.body)));
    if (text === undefined || !drafts.own.empty || tray.chips.length > 0) return;
    const { steer, files = [] } = unsent ?? queued ?? {};
    this.#edit = { message, versions: this.#versions(message), steer };
    drafts.type(text);
    tray.restore(files);
  }

  giveUpEdit(): void {
    const { drafts, tray } = this.#chat;
    this.#edit = undefined;
    drafts.type('');
    tray.remove(tray.chips.map(({ id }) => id));
  }

  async withdraw(message: string): Promise<void> {
    await this.#chat.ask({ kind: 'withdraw', messages: this.#versions(message) });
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

  #versions(message: string): string[] {
    const unsent = this.#unsent(message);
    return [message, ...(unsent ? retires(unsent) : [])];
  }

  #unsent(id: string): ControlRequest<'message'> | undefined {
    return this.#chat.outbox.requests.filter((request) => request.kind === 'message').find((each) => each.id === id);
  }
}
