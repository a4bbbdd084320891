// Delivers the messages and drafts that closed windows left unsent, in conversations that are not on screen.
import {
  type Connection,
  engineMessages,
  type Forwarding,
  moveRefusals,
  Refusal,
  type Request,
  refusals,
  type WindowMessage,
} from '@belay/wire';
import type { Greeting } from '../connection/engine-connection.ts';
import { readConversationList, streamReplies } from '../connection/one-off-requests.ts';
import type { DeviceStore } from '../device/device-store.ts';
import { OUTBOXES, Replica } from '../device/replica-keys.ts';
import { listDrafted } from '../device/unsent-input.ts';
import { DraftSync } from '../drafts/draft-sync.ts';
import { forwardWaiting } from '../follow/forward-input.ts';
import { listUnsent } from '../session/outbox.ts';
import { Session } from '../session/session.ts';
import type { SessionContext } from '../session/session-context.ts';

const MISSING_CODES = ['no-conversation', 'no-folder', 'removed'];

export interface MovedAway {
  readonly replica: Replica;
  readonly forwarding: Forwarding;
}

interface Undeliverable {
  /** The conversations that the engine does not have and cannot create, as after it was restored from a backup. */
  readonly missing: readonly Replica[];
  readonly moved: readonly MovedAway[];
}

/** After any other failure than those that it resolves with, the input stays on the device for the next connection. */
export async function flushOutboxes(
  store: DeviceStore,
  context: SessionContext,
  greeting: Greeting,
  onScreen?: string,
): Promise<Undeliverable> {
  // If this fails, the next connection tries again.
  await forwardWaiting(store, context, greeting, onScreen).catch(() => {});
  const { engine } = greeting.welcome;
  const prefix = `${OUTBOXES}${engine}/`;
  const isAbandoned = async (window: string): Promise<boolean> =>
    window === context.windowId || !(await store.isAlive(window));
  const conversations = new Set<string>();
  for (const { key, window } of await listUnsent(store, prefix)) {
    const [conversation = ''] = key.slice(prefix.length).split('/');
    if (conversation !== onScreen && (await isAbandoned(window))) conversations.add(conversation);
  }
  const drafted: string[] = [];
  for (const { replica, windows } of await listDrafted(store, engine)) {
    const { conversation } = replica.about;
    if (conversation === onScreen || conversations.has(conversation)) continue;
    if ((await Promise.all(windows.map(isAbandoned))).includes(true)) drafted.push(conversation);
  }
  // A draft in a conversation that the engine already lists can wait until the user opens that conversation.
  for (const conversation of await findUnlisted(drafted, greeting)) conversations.add(conversation);
  const missing: Replica[] = [];
  const moved: MovedAway[] = [];
  for (const conversation of conversations) {
    const replica = await Replica.findByIdPrefix(store, engine, conversation);
    if (!replica) continue;
    const session = new Session(replica, context);
    await flushSession(session, greeting.connection).catch((error: unknown) => {
      if (!(error instanceof Refusal)) return;
      if (error.code === 'moved' && session.status.moved) moved.push({ replica, forwarding: session.status.moved });
      else if (MISSING_CODES.includes(error.code) || (error.final && replica.about.worktree)) missing.push(replica);
    });
  }
  return { missing, moved };
}

async function findUnlisted(conversations: readonly string[], greeting: Greeting): Promise<string[]> {
  if (conversations.length === 0) return [];
  const list = await readConversationList(streamReplies(greeting, { type: 'list' }));
  const listed = new Set(list.conversations.map(({ id }) => id));
  return conversations.filter((id) => !listed.has(id));
}

/** Opens the session's conversation until its outbox is empty, and then closes the session. Throws if it has moved. */
export async function flushSession(session: Session, connection: Connection): Promise<void> {
  const drafts = new DraftSync(session);
  const { promise: emptied, resolve } = Promise.withResolvers<void>();
  const isOver = (): boolean => session.unsent.length === 0 || session.status.moved !== undefined;
  session.subscribe({ changed: () => session.controls.joined && isOver() && resolve() });
  try {
    await Promise.all([session.load({ cachedPage: true }), drafts.load()]);
    const stream = connection.open<Request | WindowMessage>({ type: 'open', ...session.opening });
    const opened = await stream.next(engineMessages);
    if (typeof opened !== 'object' || opened.type !== 'opened') throw refusals.garbled('no conversation');
    const { worktree, machine } = session.replica.about;
    if (worktree && !opened.inWorktree) {
      stream.end();
      throw refusals.noWorktrees(machine);
    }
    await saveWorkspace(session, opened.workspace);
    await Promise.race([session.follow(stream), emptied]);
    const { moved } = session.status;
    if (moved && session.unsent.length > 0) throw moveRefusals.moved(opened.conversation, moved.machine);
  } finally {
    await drafts.close();
    await session.close();
  }
}

/** A new task's folder is stored as it was typed, until the engine has resolved it or made a worktree of it. */
async function saveWorkspace({ replica: { store, about }, context }: Session, workspace: string): Promise<void> {
  if (workspace === about.workspace) return;
  const resolved = new Replica(store, { ...about, workspace, worktree: undefined });
  await store.write(resolved.indexEntries(context.machine ?? '', undefined), 'lazy').catch(() => {});
}
