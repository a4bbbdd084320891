// Delivers what closed windows left unsent in conversations other than the one on screen.
import { type Connection, engineMessages, Refusal, type Request, type WindowMessage } from '@belay/wire';
import { allOf, answersTo } from './ask.ts';
import type { Audience } from './chat/audience.ts';
import { Chat, type ChatHost } from './chat/chat.ts';
import { listUnsent } from './chat/outbox.ts';
import type { DeviceStore } from './device-store.ts';
import { listDrafted } from './drafted.ts';
import type { Greeting } from './link.ts';
import { type About, OUTBOXES, Replica } from './replica.ts';

const MISSING = ['no-conversation', 'no-folder', 'removed'];

const NOBODY: Audience = {
  typing: false,
  gapless: false,
  restart: () => {},
  add: () => {},
  bounced: () => {},
  trouble: () => {},
};

/**
 * Resolves with the conversations that the engine does not have and cannot make, as after it was restored from a
 * backup. What fails otherwise stays on the device, for the next connection.
 */
export async function deliverLeftovers(onScreen: Replica, host: ChatHost, greeting: Greeting): Promise<Replica[]> {
  const { shelf, about } = onScreen;
  const prefix = `${OUTBOXES}${about.engine}/`;
  const isLeft = async (window: string): Promise<boolean> => window === host.window || !(await shelf.isAlive(window));
  const conversations = new Set<string>();
  for (const { key, window } of await listUnsent(shelf, prefix)) {
    const [conversation = ''] = key.slice(prefix.length).split('/');
    if (conversation !== about.conversation && (await isLeft(window))) conversations.add(conversation);
  }
  const drafted: string[] = [];
  for (const { replica, windows } of await listDrafted(shelf, about.engine)) {
    const { conversation } = replica.about;
    if (conversation === about.conversation || conversations.has(conversation)) continue;
    if ((await Promise.all(windows.map(isLeft))).includes(true)) drafted.push(conversation);
  }
  // A draft in a conversation that is listed can wait until a person opens that.
  for (const conversation of await unlisted(drafted, greeting)) conversations.add(conversation);
  const missing: Replica[] = [];
  for (const conversation of conversations) {
    const replica = await Replica.named(shelf, about.engine, conversation);
    if (!replica) continue;
    await deliver(replica, host, greeting.connection).catch((error: unknown) => {
      if (error instanceof Refusal && MISSING.includes(error.code)) missing.push(replica);
    });
  }
  return missing;
}

async function unlisted(conversations: readonly string[], greeting: Greeting): Promise<string[]> {
  if (conversations.length === 0) return [];
  const pages = await allOf(answersTo(greeting, { type: 'list' }), 'conversations');
  const listed = new Set(pages.flatMap((page) => page.conversations.map(({ id }) => id)));
  return conversations.filter((id) => !listed.has(id));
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
export async function undelivered(shelf: DeviceStore): Promise<Undelivered[]> {
  const messages: Undelivered[] = [];
  for (const { key, at, request } of await listUnsent(shelf, OUTBOXES)) {
    const [engine = '', conversation = ''] = key.slice(OUTBOXES.length).split('/');
    const about = (await Replica.named(shelf, engine, conversation))?.about;
    if (request.kind === 'message')
      messages.push({ engine, conversation, machine: '', workspace: '', ...about, at, text: request.text });
  }
  return messages;
}
