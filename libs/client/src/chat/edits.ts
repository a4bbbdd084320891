// Keeps the message that this window's draft is an edit of from starting, and has the files that go with the edit.
import { type Attachment, type Clip, type Draft, messageEditedIn, type Span } from '@belay/conversation';
import { messageOf } from '@belay/wire';
import type { Chat } from './chat.ts';
import { retires } from './outbox.ts';
import { Tray, type TrayHost } from './tray.ts';

/** A message that has not run yet, whether it is in the outbox or in the engine's queue. */
export interface Original {
  readonly body: Clip;
  readonly files?: readonly Attachment[];
  readonly steer?: boolean;
  /** While it is unsent, the draft text that it and its earlier versions came from. */
  readonly source?: Span[];
}

export class Edits {
  readonly #chat: Chat;
  readonly #host: TrayHost;
  readonly #trouble: (sentence: string) => void;
  /** By draft. One that is being sent stays, since its draft comes back if that fails. */
  readonly #trays = new Map<string, Tray>();
  #draft = '';

  constructor(chat: Chat, host: TrayHost, trouble: (sentence: string) => void) {
    this.#chat = chat;
    this.#host = host;
    this.#trouble = trouble;
  }

  /** The message that this window's draft will replace. It may have started or gone since. */
  get message(): string | undefined {
    return messageEditedIn(this.#chat.drafts.own.id);
  }

  /** That message, for as long as it can be replaced. */
  get pending(): string | undefined {
    const { message } = this;
    return message && this.original(message) ? message : undefined;
  }

  /** The composer is free for an edit. */
  get mayBegin(): boolean {
    const { drafts, tray } = this.#chat;
    return this.pending === undefined && drafts.own.empty && tray.chips.length === 0;
  }

  get tray(): Tray | undefined {
    return this.#trays.get(this.#chat.drafts.own.id);
  }

  original(message: string): Original | undefined {
    const { outbox, timeline } = this.#chat;
    const { requests } = outbox;
    if (requests.some((request) => retires(request).includes(message))) return undefined;
    const unsent = requests.find(({ id }) => id === message);
    if (unsent?.kind !== 'message') return timeline.status.queue.find(({ id }) => id === message);
    const { text, files, steer, source = [], earlierSource = [] } = unsent;
    return { body: { text }, files, steer, source: [...source, ...earlierSource] };
  }

  /** It and all its earlier versions, since any of them may be the one that the engine has. */
  versions(message: string): string[] {
    const unsent = this.#chat.outbox.requests.find(({ id }) => id === message);
    return [message, ...(unsent ? retires(unsent) : [])];
  }

  /** The ids of the holds on it, as they will stand once the outbox has been delivered. */
  holdsOn(message: string): string[] {
    const { outbox, timeline } = this.#chat;
    const { requests } = outbox;
    const released = requests.flatMap((request) => (request.kind === 'release' ? request.holds : []));
    return [...(timeline.status.holds ?? []), ...requests.filter((request) => request.kind === 'hold')]
      .filter(({ id, messages }) => messages.includes(message) && !released.includes(id))
      .map(({ id }) => id);
  }

  /** Whether a window with no draft should take this one up. `local`: this device has a copy of it. */
  isOnOffer({ id, empty }: Draft, local: boolean): boolean {
    const message = messageEditedIn(id);
    if (message === undefined) return !empty;
    const pending = this.original(message) !== undefined;
    // An edit that a person has emptied is still open. One of another device's unsent message would lose its files.
    return empty ? local && pending && this.holdsOn(message).length > 0 : local || pending;
  }

  /** Call when the window may have gone on to another draft. */
  follow(): void {
    const { drafts, replica } = this.#chat;
    const { id } = drafts.own;
    if (id === this.#draft) return;
    if (this.#trays.get(this.#draft)?.discardUnlessSent()) this.#trays.delete(this.#draft);
    this.#draft = id;
    const { message } = this;
    if (message === undefined || this.#trays.has(id)) return;
    const original = this.original(message);
    const tray = new Tray(replica, this.#host, id);
    this.#trays.set(id, tray);
    const report = (error: unknown): void => this.#trouble(messageOf(error));
    tray.loadEdit(original?.files ?? []).catch(report);
    if (!original || this.holdsOn(message).length > 0) return;
    this.#chat.ask({ kind: 'hold', messages: this.versions(message) }).catch(report);
  }

  /** Lets the message start. */
  async release(message: string): Promise<void> {
    // The hold may still be on its way into the outbox.
    await this.#chat.outbox.stored();
    const holds = this.holdsOn(message);
    if (holds.length > 0 && this.message !== message) await this.#chat.ask({ kind: 'release', holds });
  }
}
