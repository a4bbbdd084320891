// Delivers what closed windows left unsent in conversations other than the one on screen.
import { type Connection, engineMessages, type Request, type WindowMessage } from '@belay/wire';
import type { Audience } from './chat/audience.ts';
import { Chat, type ChatHost } from './chat/chat.ts';
import { listUnsent } from './chat/outbox.ts';
import { type About, OUTBOXES, Replica } from './replica.ts';
import type { Shelf } from './shelf.ts';

const NOBODY: Audience = {
  typing: false,
  gapless: false,
  restart: () => {},
  add: () => {},
  bounced: () => {},
  trouble: () => {},
};

/** What fails here stays in the outbox, for the next connection. */
export async function deliverLeftovers(onScreen: Replica, host: ChatHost, connection: Connection): Promise<void> {
  const { shelf, about } = onScreen;
  const prefix = `${OUTBOXES}${about.engine}/`;
  const conversations = new Set<string>();
  for (const { key, window } of await listUnsent(shelf, prefix)) {
    const [conversation = ''] = key.slice(prefix.length).split('/');
    if (conversation === about.conversation) continue;
    if (window === host.window || !(await shelf.isAlive(window))) conversations.add(conversation);
  }
  for (const conversation of conversations) {
    const replica = await Replica.named(shelf, about.engine, conversation);
    if (replica) await deliver(replica, host, connection).catch(() => {});
  }
}

async function deliver(replica: Replica, host: ChatHost, connection: Connection): Promise<void> {
  const { promise: emptied, resolve } = Promise.withResolvers<void>();
  const changed = (): void => {
    if (chat.seat.joined && chat.outbox.requests.length === 0) resolve();
  };
  const chat: Chat = new Chat(replica, { ...host, changed }, NOBODY);
  try {
    await chat.load(true);
    const stream = connection.open<Request | WindowMessage>({ type: 'open', ...chat.opening });
    await stream.next(engineMessages);
    await Promise.race([chat.follow(stream), emptied]);
  } finally {
    await chat.close();
  }
}

export interface Undelivered extends About {
  readonly at: number;
  readonly text: string;
}

/** Every message that this device has yet to deliver, to any engine. */
export async function undelivered(shelf: Shelf): Promise<Undelivered[]> {
  const messages: Undelivered[] = [];
  for (const { key, at, request } of await listUnsent(shelf, OUTBOXES)) {
    const [engine = '', conversation = ''] = key.slice(OUTBOXES.length).split('/');
    const about = (await Replica.named(shelf, engine, conversation))?.about;
    if (request.kind === 'message')
      messages.push({ engine, conversation, machine: '', workspace: '', ...about, at, text: request.text });
  }
  return messages;
}
