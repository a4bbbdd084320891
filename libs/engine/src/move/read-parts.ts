// Turns received parts into checked records. It runs before the source commits, and again to store them (M3).
import type { HistoryItem } from '@belay/agent';
import { Draft, type Page, readPage, readStatus, type Status, toBytes } from '@belay/conversation';
import { idSchema, type MovePart, moveRefusals, type ReviewComment } from '@belay/wire';
import type { RequestRow, SpanRow } from '../store/moved-rows.ts';
import type { Moves } from '../store/moves.ts';
import {
  checked,
  commentsSchema,
  freeBytes,
  historySchema,
  isPlainPath,
  type MovedState,
  readJson,
  requestsSchema,
  spansSchema,
  stateSchema,
} from './part-formats.ts';

/** The conversation, or one of its sub-agents'. */
export interface Member extends Omit<MovedState, 'page' | 'status'> {
  readonly id: string;
  readonly page: Page;
  readonly status: Status;
}

/** A `member` comes before the records that belong to it. */
export type ArrivedRecord = { readonly member: Member } & (
  | { readonly kind: 'member' }
  | { readonly kind: 'blob' }
  | { readonly kind: 'history'; readonly items: readonly HistoryItem[] }
  | { readonly kind: 'requests'; readonly rows: readonly RequestRow[] }
  | { readonly kind: 'spans'; readonly rows: readonly SpanRow[] }
  | { readonly kind: 'comments'; readonly comments: readonly ReviewComment[] }
  | { readonly kind: 'draft'; readonly draft: Draft }
);

/** How much of a member's chain of pages has been read. */
interface Chain {
  readonly member: Member;
  count: number;
  last?: string;
}

export function* readParts(moves: Moves, root: string, parts: readonly MovePart[]): Generator<ArrivedRecord> {
  const chains = yield* readRecords(moves, root, parts);
  if (chains.length === 0) throw moveRefusals.badData('a missing part');
  for (const chain of chains) assertNextPage(chain, chain.member.page);
}

/** Unlike `readParts`, this takes a selection of the parts, with the `state` of each member. */
export function* readRecords(
  moves: Moves,
  root: string,
  parts: readonly MovePart[],
): Generator<ArrivedRecord, Chain[]> {
  const chains = new Map<string, Chain>();
  for (const part of parts) {
    const { kind, conversation, hash } = part;
    if (kind === 'commits' || kind === 'pack' || kind === 'manifest') continue;
    if (kind === 'file') {
      assertAttached(part, chains.get(root)?.member);
      continue;
    }
    const data = moves.readPart(root, hash);
    if (!data) throw moveRefusals.badData('a missing part');
    const chain = chains.get(conversation);
    if (kind === 'state' && !chain && (chains.size === 0) === (conversation === root)) {
      const member = readMember(conversation, data);
      chains.set(conversation, { member, count: 0 });
      yield { kind: 'member', member };
    } else if (chain) yield readRecord(part, data, chain);
    else throw moveRefusals.badData('a part of another conversation');
    freeBytes(data);
  }
  return [...chains.values()];
}

function readMember(id: string, data: Uint8Array): Member {
  const state = readJson('state', stateSchema, data);
  const page = checked('page', () => readPage(toBytes(state.page)));
  // Entries that this build cannot read are skipped, which would give later ones the wrong ids.
  if (
    page.entries.length !== JSON.parse(state.page).entries.length ||
    page.entries.some((entry, index) => entry.id !== page.first + index)
  )
    throw moveRefusals.badData('entries that this belay cannot read');
  const status = checked('status', () => readStatus(state.status));
  const { step = 0 } = status.turn ?? {};
  if (page.first < 0 || step < 0) throw moveRefusals.badData('a malformed status');
  return { ...state, id, page, status };
}

function readRecord({ kind, hash, name }: MovePart, data: Uint8Array, chain: Chain): ArrivedRecord {
  const { member } = chain;
  switch (kind) {
    case 'page':
      assertNextPage(
        chain,
        checked('page', () => readPage(data)),
      );
      chain.last = hash;
      chain.count++;
      return { kind: 'blob', member };
    case 'text':
      return { kind: 'blob', member };
    case 'history':
      return { kind, member, items: readJson(kind, historySchema, data) as HistoryItem[] };
    case 'requests':
      return { kind, member, rows: readJson(kind, requestsSchema, data) };
    case 'spans':
      return { kind, member, rows: readJson(kind, spansSchema, data) };
    case 'comments':
      return { kind, member, comments: readJson(kind, commentsSchema, data) };
    case 'draft':
      return { kind, member, draft: checked('draft', () => readDraft(idSchema.parse(name), data)) };
    default:
      throw moveRefusals.badData('a part out of place');
  }
}

function readDraft(id: string, data: Uint8Array): Draft {
  const draft = new Draft(id);
  draft.merge(data.slice());
  return draft;
}

function assertNextPage({ count, last }: Chain, { number, previous }: Page): void {
  if (number !== count || previous !== last) throw moveRefusals.badData('a gap in its pages');
}

function assertAttached({ name = '' }: MovePart, root: Member | undefined): void {
  const [first, ...rest] = name.split('/');
  const isListed = root?.attachments.some(({ saveAs, isFolder }) => saveAs === first && isFolder === rest.length > 0);
  if (!isListed || !isPlainPath(name)) throw moveRefusals.badData(`the file name ${JSON.stringify(name)}`);
}
