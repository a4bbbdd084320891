// The only handlers that run for a guest. The table has checked that each request names the shared conversation.
import { isWorking } from '@belay/conversation';
import { Alarm, guestRefusals, OLDEST_PROTOCOL, PROTOCOL, refusals } from '@belay/wire';
import type { Conversation } from '../../conversation/conversation.ts';
import { GuestPage } from '../../sharing/guest-page.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';
import { sendChunks } from './read-transcript.ts';
import { findPageHash } from './search-transcript.ts';

const HEARTBEAT_MS = 1_000;
/** The engine's own version is no business of a guest's. */
const NO_BUILD = { version: '0.0.0', time: 0 };

type Needs = 'store' | 'conversations' | 'guests' | 'clock';

/** Throws once the share has ended. */
function loadShared({ store, conversations, guests, caller }: StreamContext<Needs>): Conversation {
  const ending = guests.findEnding(caller);
  if (ending) throw ending;
  return conversations.get(store.getByPrefix(caller.peer.conversation ?? ''));
}

/** A guest is not one of the conversation's windows, so nothing there counts it, waits for it or sends it controls. */
export const greetGuest: StreamHandler<'hello', Needs> = async (context, request) => {
  const { store, clock, caller, stream } = context;
  const { machine, device } = caller;
  if (request.protocol < OLDEST_PROTOCOL) throw refusals.oldSurface(machine);
  if (request.oldest > PROTOCOL) throw refusals.oldEngine(machine);
  const conversation = request.open?.conversation ?? '';
  const expires = store.shares.findByGuest(device.id)?.expires;
  caller.greeted = true;
  stream.send({ type: 'welcome', engine: conversation, machine, device: device.id, build: NO_BUILD, now: clock.now() });
  stream.send({ type: 'opened', conversation, workspace: '', expires });
  const ended = stream.waitForEnd().catch(() => {});
  await Promise.race([caller.confirmed, ended]);
  await sendLivePage(context, conversation, ended);
};

async function sendLivePage(context: StreamContext<Needs>, id: string, ended: Promise<void>): Promise<void> {
  const { conversations, clock, caller, stream } = context;
  const page = new GuestPage();
  let changed = Promise.withResolvers<void>();
  const heartbeat: Alarm = new Alarm(clock, () => {
    caller.connection.sendHeartbeat();
    heartbeat.set(HEARTBEAT_MS);
  });
  const stopWatching = conversations.watch(id, () => changed.resolve());
  void ended.then(() => changed.resolve());
  try {
    while (stream.open) {
      changed = Promise.withResolvers();
      const { transcript } = loadShared(context);
      const message = page.update(transcript);
      if (message) stream.send(message);
      if (isWorking(transcript.status)) heartbeat.ensure(HEARTBEAT_MS);
      else heartbeat.clear();
      await changed.promise;
      await stream.drained();
    }
  } finally {
    stopWatching();
    heartbeat.clear();
  }
}

export const readSharedBlob: StreamHandler<'blob', Needs> = (context, { hash }) =>
  context.guests.queueRead(context.caller, async () => {
    const { guests, caller, stream } = context;
    if (!stream.open) return;
    const conversation = loadShared(context);
    const isReferenced = await caller.withHeartbeat(() => guests.isReferenced(conversation, hash));
    const data = isReferenced ? conversation.store.blob(hash) : undefined;
    if (!data) throw guestRefusals.readOnly();
    stream.markBulk();
    await sendChunks(context, data);
  });

export const findSharedPageHash: StreamHandler<'page-hash', Needs> = (context, request) => {
  if (request.page >= loadShared(context).transcript.pageNumber) throw guestRefusals.readOnly();
  return findPageHash(context, request);
};
