// What becomes of the draft: a message, an edit of one that has not run yet, or a withdrawal.
import { type ControlRequest, fitsMessage } from '@belay/conversation';
import { refusals } from '@belay/wire';
import type { Chat } from '../chat/chat.ts';
import { retires } from '../chat/outbox.ts';

interface Edit {
  readonly message: string;
  /** It and all its earlier versions. */
  readonly versions: string[];
  readonly steer: boolean | undefined;
}

export class Composer {
  readonly #chat: Chat;
  #edit: Edit | undefined;

  constructor(chat: Chat) {
    this.#chat = chat;
  }

  get editing(): string | undefined {
    return this.#edit?.message;
  }

  /** Rejects with the draft as it was. */
  async send(steer: boolean): Promise<void> {
    const { drafts, timeline } = this.#chat;
    const edit = this.#edit;
    const { text } = drafts.own;
    if (!fitsMessage(text)) throw refusals.messageTooLong();
    this.#edit = undefined;
    if (text.trim() === '') {
      drafts.type('');
      const next = timeline.status.held ? timeline.status.queue[0] : undefined;
      if (edit) await this.#chat.ask({ kind: 'withdraw', messages: edit.versions });
      else if (next) await this.#chat.ask({ kind: 'go', message: next.id });
      return;
    }
    try {
      await drafts.send(async (source, cleared) => {
        const message = { text, steer: steer || edit?.steer, replaces: edit?.versions, source };
        await this.#chat.ask({ kind: 'message', ...message }, cleared);
      });
    } catch (error) {
      this.#edit = edit;
      throw error;
    }
  }

  /** The message stays where it is until the edit is sent. */
  async edit(message: string): Promise<void> {
    const { drafts, timeline, blobs } = this.#chat;
    const unsent = this.#unsent(message);
    const queued = timeline.status.queue.find(({ id }) => id === message);
    const text = unsent?.text ?? (queued && (await blobs.whole(queued.body)));
    if (text === undefined || !drafts.own.empty) return;
    this.#edit = { message, versions: this.#versions(message), steer: (unsent ?? queued)?.steer };
    drafts.type(text);
  }

  giveUpEdit(): void {
    this.#edit = undefined;
    this.#chat.drafts.type('');
  }

  async withdraw(message: string): Promise<void> {
    await this.#chat.ask({ kind: 'withdraw', messages: this.#versions(message) });
  }

  #versions(message: string): string[] {
    const unsent = this.#unsent(message);
    return [message, ...(unsent ? retires(unsent) : [])];
  }

  #unsent(id: string): ControlRequest<'message'> | undefined {
    return this.#chat.outbox.requests.filter((request) => request.kind === 'message').find((each) => each.id === id);
  }
}
