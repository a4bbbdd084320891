// `belay link inbox`, `belay link outbox` and `belay link read`.
import { ago } from '@belay/client/time';
import {
  headingOf,
  type Kept,
  type NoteService,
  type NoteStore,
  type Page,
  type Received,
  recordOf,
  rowOf,
  shortId,
  textOf,
} from '@belay/notes';
import type { Context } from '../context.ts';
import { print, printJson, remark, table } from '../output.ts';
import { postOf } from '../post.ts';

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
  const post = postOf(context);
  const { inbox } = post.store;
  const page = pageOf(post.store, flags);
  const look = (): Received[] => inbox.list(page, flags.unread ? 'unread' : undefined);
  if (flags.from !== undefined && !flags.wait) await post.collect(flags.from);
  const found = flags.wait ? await awaitNew(post, look, flags) : look();
  const { notes, older } = cut(found, flags);
  if (flags.markRead) inbox.markRead(notes);
  if (flags.json) printJson({ unread: inbox.unread, older, notes: notes.map(recordOf) });
  else list(notes, older, flags.unread ? 'No note is unread.' : 'No note has come yet.');
}

export async function outbox(context: Context, flags: ListFlags): Promise<undefined> {
  const post = postOf(context);
  const { notes, older } = cut(post.outbox(pageOf(post.store, flags)), flags);
  if (flags.json) printJson({ older, notes: notes.map(recordOf) });
  else list(notes, older, 'No note has been written here: `belay link send PEER` sends one.');
}

export async function read(context: Context, id: string, { json }: { readonly json?: boolean }): Promise<undefined> {
  const post = postOf(context);
  const note = post.find(id);
  const thread = post.thread(note, THREAD_LIMIT);
  if (json) {
    printJson({ ...recordOf(note), thread: thread.map(recordOf) });
  } else {
    // The note's text comes last, so that it cannot be mistaken for belay's own output.
    print(`${table(headingOf(note))}\n`);
    if (thread.length > 1) print(`thread\n${tableOf(thread).replace(/^/gm, '  ')}\n`);
    print(textOf(note).replace(/\r?\n$/, ''));
  }
  if (note.box === 'inbox') post.store.inbox.markRead([note]);
}

/** A note is new if it arrived after this process started, so one that arrives during start-up is not missed. */
async function awaitNew(post: NoteService, look: () => Received[], { from, unread }: InboxFlags): Promise<Received[]> {
  const failure = new AbortController();
  const stop = from === undefined ? undefined : await post.keepCollecting(from, (why) => failure.abort(why));
  const isNew = ({ receipt }: Received): boolean => unread || receipt.stored >= performance.timeOrigin;
  return post.store.inbox.waitFor(() => look().filter(isNew), failure.signal).finally(stop);
}

/** Requests one extra note, to find out whether there are older ones. */
function pageOf(store: NoteStore, { limit, before }: Page): Page {
  return { limit: limit + 1, before: before === undefined ? undefined : store.find(before).id };
}

function cut<Note>(found: readonly Note[], { limit }: Page): { notes: Note[]; older: boolean } {
  return { notes: found.slice(0, limit), older: found.length > limit };
}

function list(notes: readonly Kept[], older: boolean, none: string): void {
  const last = notes.at(-1);
  if (last) print(tableOf(notes));
  else remark(none);
  if (last && older) remark(`There are older notes: add --before ${shortId(last.id)}.`);
}

const tableOf = (notes: readonly Kept[]): string => table(notes.map((note) => rowOf(note, ago)));
