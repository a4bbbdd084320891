// Whoever a chat is for: a person, a script, or nobody.
import type { ControlRequest } from '@belay/conversation';
import type { Ack } from './outbox.ts';
import type { Reader } from './timeline.ts';

export interface Audience extends Reader {
  /** A person, who claims the keyboard and takes up drafts. */
  readonly typing: boolean;
  /** The engine did not do what was asked. A person has the text of a message back in the composer by now. */
  bounced(request: ControlRequest, ack: Ack): void;
  /** Something is being tried again, such as the `request` that a full disk has put off. */
  trouble(sentence: string, request?: string): void;
}
