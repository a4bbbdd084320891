// Hands what a device holds for a conversation's earlier owners to its present one (M2). A conversation keeps its id
// when it moves, so this needs no word from the earlier owner, which may be switched off.
import { type Attachment, type ControlRequest, Draft, isCaptured, nameOf, toText } from '@belay/conversation';
import { decodeSelectedFiles } from '../attachments/selected-files.ts';
import type { Greeting } from '../connection/engine-connection.ts';
import { readConversationList, streamReplies } from '../connection/one-off-requests.ts';
import type { DeviceStore, StoreChange } from '../device/device-store.ts';
import { loadPairing } from '../device/last-pairing.ts';
import { encodeRecord, OUTBOXES, Replica } from '../device/replica-keys.ts';
import { encodeDraft, mergeRecord } from '../drafts/draft-records.ts';
import { listUnsent, listUnsentElsewhere, outboxRecord, type Unsent } from '../session/outbox.ts';
import type { SessionContext } from '../session/session-context.ts';

type Context = Pick<SessionContext, 'windowId' | 'files' | 'machine'>;

/** What moves with the outbox. Each is the name of one of a replica's key prefixes. */
const INPUT = ['drafts', 'trays', 'sending', 'comments', 'withdrawn'] as const;

/** The ids of the conversations that have requests waiting for another engine than this one. */
export async function listWaitingElsewhere(store: DeviceStore, engine: string): Promise<Set<string>> {
  const paths = (await store.list(OUTBOXES)).map(([key]) => key.split('/'));
  return new Set(paths.flatMap(([, owner, conversation = '']) => (owner === engine ? [] : conversation)));
}

/** Forwards the input of each conversation that has requests waiting for another engine, and is now this one's. */
export async function forwardWaiting(
  store: DeviceStore,
  context: Context,
  greeting: Greeting,
  onScreen?: string,
): Promise<void> {
  const { engine, pairing } = greeting.welcome;
  const waiting = await listWaitingElsewhere(store, engine);
  if (waiting.size === 0) return;
  const { conversations } = await readConversationList(streamReplies(greeting, { type: 'list' }));
  const machine = context.machine ?? greeting.welcome.machine;
  for (const { id: conversation, workspace, moved, hasArrived } of conversations) {
    if (!waiting.has(conversation) || !hasArrived || moved || conversation === onScreen) continue;
    await forwardInput(new Replica(store, { engine, machine, conversation, workspace }), context, pairing);
  }
}

/**
 * Call only when the replica's engine has said that it owns the conversation. Resolves with whether there was any input.
 * `pairing` is the device's pairing with that engine. An open window keeps its draft and tray until it follows.
 */
export async function forwardInput(to: Replica, context: Context, pairing: number | undefined): Promise<boolean> {
  const { store, about } = to;
  const engines = new Set((await store.list('engine/')).map(([, id]) => toText(id)));
  engines.delete(about.engine);
  let isAny = false;
  for (const engine of engines) {
    const from = new Replica(store, { ...about, engine });
    const changes = [...(await moveInput(from, to, context)), ...(await moveOutbox(from, to, context, pairing))];
    if (changes.length === 0) continue;
    await store.write([...to.indexEntries(context.machine ?? '', undefined), ...changes], 'synced');
    isAny = true;
  }
  return isAny;
}

/** Forwards only the requests, for a window that is already at the owner. Resolves with whether there were any. */
export async function forwardRequests(to: Replica, context: Context, pairing: number | undefined): Promise<boolean> {
  const { store, about } = to;
  const engines = new Set((await listUnsentElsewhere(to)).map(({ engine }) => engine));
  for (const engine of engines)
    await store.write(await moveOutbox(new Replica(store, { ...about, engine }), to, context, pairing), 'synced');
  return engines.size > 0;
}

const isOnThisDevice = async ({ store, about }: Replica): Promise<boolean> =>
  (await Replica.engineAt(store, '')) === about.engine;

async function moveInput(from: Replica, to: Replica, { windowId }: Context): Promise<StoreChange[]> {
  const { store } = from;
  const changes: StoreChange[] = [];
  const open: string[] = [];
  for (const kind of INPUT) {
    for (const [key, record] of await store.list(from[kind])) {
      const rest = key.slice(from[kind].length);
      const [window = ''] = rest.split('/');
      const hasWindow = kind === 'drafts' || kind === 'trays';
      if (hasWindow && window !== windowId && (await store.isAlive(window))) open.push(window);
      if (open.some((each) => rest.includes(each))) continue;
      const hasLocalPaths = kind === 'trays' && (await isOnThisDevice(from));
      const moved = hasLocalPaths ? markForCopying(record) : record;
      // A window that has followed may have written its own record already.
      const present = hasWindow ? await store.get(to[kind] + rest) : undefined;
      const merge = kind === 'drafts' ? mergeDrafts : mergeTrays;
      changes.push([key], [to[kind] + rest, present ? merge(moved, present) : moved]);
    }
  }
  return changes;
}

function mergeDrafts(...records: Uint8Array[]): Uint8Array {
  const draft = new Draft('');
  return encodeDraft(Math.max(...records.map((record) => mergeRecord(draft, record))), draft.encode());
}

const mergeTrays = (...records: Uint8Array[]): Uint8Array => encodeRecord(records.flatMap(decodeSelectedFiles));

/** A local engine is given only a file's path, which means nothing on another machine. */
function markForCopying(tray: Uint8Array): Uint8Array {
  const files = decodeSelectedFiles(tray);
  return encodeRecord(
    files.map((file) => ('path' in file.from ? { ...file, from: { source: file.from.path } } : file)),
  );
}

async function moveOutbox(from: Replica, to: Replica, context: Context, pairing?: number): Promise<StoreChange[]> {
  const { store } = from;
  const found = await listUnsent(store, from.outbox);
  if (found.length === 0) return [];
  const [isLocal, earlierPairing] = [await isOnThisDevice(from), await loadPairing(store, from.about.engine)];
  const forwarded: Unsent[] = [];
  for (const item of found) {
    const request = isLocal ? await copyFiles(item.request, context) : item.request;
    const isStale = request.forwarded === 'stale' || (request.pairing ?? earlierPairing) !== earlierPairing;
    forwarded.push({ ...item, request: { ...request, pairing, forwarded: isStale ? 'stale' : 'current' } });
  }
  // Another window may have forwarded them while the files were copied.
  const left = new Set((await store.list(from.outbox)).map(([key]) => key));
  const merged = mergeByTime(
    forwarded.filter(({ key }) => left.has(key)),
    await listUnsent(store, to.outbox),
  );
  return [
    ...merged.map(({ key }): StoreChange => [key]),
    ...merged.map((item, index) => outboxRecord(to, { ...item, place: index + 1 })),
  ];
}

/** A file that cannot be copied keeps its path, so the engine refuses the message and the user gets it back. */
export async function copyFiles(request: ControlRequest, { files }: Context): Promise<ControlRequest> {
  if (request.kind !== 'message' || !request.files || !files) return request;
  const copy = async (file: Attachment): Promise<Attachment> => {
    if (isCaptured(file)) return file;
    const picked = { source: file.path, name: nameOf(file) };
    const copying = file.size === undefined ? files.captureFolder?.(picked, () => {}) : files.capture(picked);
    return (await copying?.catch(() => undefined)) ?? file;
  };
  return { ...request, files: await Promise.all(request.files.map(copy)) };
}

/** Each list keeps its own order, even if the device's clock was set back. */
function mergeByTime(earlier: readonly Unsent[], later: readonly Unsent[]): Unsent[] {
  const merged: Unsent[] = [];
  let next = 0;
  for (const item of earlier) {
    for (let other = later[next]; other && other.at < item.at; other = later[++next]) merged.push(other);
    merged.push(item);
  }
  return [...merged, ...later.slice(next)];
}
