// `belay link inbox`, `belay link outbox` and `belay link read`.
import { ago } from '@belay/client/time';
import {
  headingOf,
  type NoteService,
  type NoteStore,
  type Page,
  type Received,
  recordOf,
  rowOf,
  type StoredNote,
  shortId,
  textOf,
} from '@belay/notes';
import type { Context } from '../../context.ts';
import { createNoteService } from '../../note-service.ts';
import { formatTable, print, printJson, remark } from '../../output.ts';

const THREAD_LIMIT = 50;

interface ListFlags extends Page {
  readonly json?: boolean;
}

interface InboxFlags extends ListFlags {
  readonly from?: string;
  readonly wait?: boolean;
  readonly unread?: boolean;
  readonly markRead?: boolean;
}

export async function inbox(context: Context, flags: InboxFlags): Promise<undefined> {
  const service = createNoteService(context);
  const { inbox } = service.store;
  const page = resolvePage(service.store, flags);
  const listInbox = (): Received[] => inbox.list(page, flags.unread ? 'unread' : undefined);
  if (flags.from !== undefined && !flags.wait) await service.collect(flags.from);
  const found = flags.wait ? await waitForNewNotes(service, listInbox, flags) : listInbox();
  const { notes, older } = trimPage(found, flags);
  if (flags.markRead) inbox.markRead(notes);
  if (flags.json) printJson({ unread: inbox.unread, older, notes: notes.map(recordOf) });
  else printNotes(notes, older, flags.unread ? 'There are no unread notes.' : 'No notes have arrived yet.');
}

export async function outbox(context: Context, flags: ListFlags): Promise<undefined> {
  const service = createNoteService(context);
  const { notes, older } = trimPage(service.outbox(resolvePage(service.store, flags)), flags);
  if (flags.json) printJson({ older, notes: notes.map(recordOf) });
  else printNotes(notes, older, 'No note has been written here: `belay link send PEER` sends one.');
}

export async function read(context: Context, id: string, { json }: { readonly json?: boolean }): Promise<undefined> {
  const service = createNoteService(context);
  const note = service.find(id);
  const thread = service.thread(note, THREAD_LIMIT);
  if (json) {
    printJson({ ...recordOf(note), thread: thread.map(recordOf) });
  } else {
    // The note's text comes last, so that it cannot be mistaken for belay's own output.
    print(`${formatTable(headingOf(note))}\n`);
    if (thread.length > 1) print(`thread\n${formatNotes(thread).replace(/^/gm, '  ')}\n`);
    print(textOf(note).replace(/\r?\n$/, ''));
  }
  if (note.box === 'inbox') service.store.inbox.markRead([note]);
}

/** A note is new if it arrived after this process started, so one that arrives during start-up is not missed. */
async function waitForNewNotes(
  service: NoteService,
  listInbox: () => Received[],
  { from, unread }: InboxFlags,
): Promise<Received[]> {
  const failure = new AbortController();
  const stop = from === undefined ? undefined : await service.keepCollecting(from, (why) => failure.abort(why));
  const isNew = ({ receipt }: Received): boolean => unread || receipt.stored >= performance.timeOrigin;
  return service.store.inbox.waitFor(() => listInbox().filter(isNew), failure.signal).finally(stop);
}

/** Requests one extra note, to find out whether there are older ones. */
function resolvePage(store: NoteStore, { limit, before }: Page): Page {
  return { limit: limit + 1, before: before === undefined ? undefined : store.find(before).id };
}

function trimPage<Note>(found: readonly Note[], { limit }: Page): { notes: Note[]; older: boolean } {
  return { notes: found.slice(0, limit), older: found.length > limit };
}

function printNotes(notes: readonly StoredNote[], older: boolean, emptyMessage: string): void {
  const last = notes.at(-1);
  if (last) print(formatNotes(notes));
  else remark(emptyMessage);
  if (last && older) remark(`There are older notes: add --before ${shortId(last.id)}.`);
}

const formatNotes = (notes: readonly StoredNote[]): string => formatTable(notes.map((note) => rowOf(note, ago)));
