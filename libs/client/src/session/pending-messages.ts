// Looks up messages that have not started yet, whether they are still in the outbox or in the engine's queue.
import type { Attachment, Clip, Span } from '@belay/conversation';
import { replacedBy } from './outbox.ts';
import type { Session } from './session.ts';

interface PendingMessage {
  readonly body: Clip;
  readonly files?: readonly Attachment[];
  readonly steer?: boolean;
  /** For a message in the outbox, the draft characters that it and its earlier versions came from. */
  readonly source?: Span[];
}

/** Undefined once the message has started, or has been replaced or withdrawn. */
export function findPending({ unsent, status }: Session, message: string): PendingMessage | undefined {
  if (unsent.some((request) => replacedBy(request).includes(message))) return undefined;
  const request = unsent.find(({ id }) => id === message);
  if (request?.kind !== 'message') return status.queue.find(({ id }) => id === message);
  const { text, files, steer, source = [], earlierSource = [] } = request;
  return { body: { text }, files, steer, source: [...source, ...earlierSource] };
}

/** The ids of the message and of its earlier versions, since the engine may have any one of them. */
export function listVersions({ unsent }: Session, message: string): string[] {
  const request = unsent.find(({ id }) => id === message);
  return [message, ...(request ? replacedBy(request) : [])];
}

/** The ids of the holds that will be on the message once the outbox has been delivered. */
export function listHolds({ unsent, status }: Session, message: string): string[] {
  const released = unsent.flatMap((request) => (request.kind === 'release' ? request.holds : []));
  return [...(status.holds ?? []), ...unsent.filter((request) => request.kind === 'hold')]
    .filter(({ id, messages }) => messages.includes(message) && !released.includes(id))
    .map(({ id }) => id);
}
