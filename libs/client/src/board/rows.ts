// The rows of a board: every machine's conversations in one order, and the words that describe each.
import { filterByWords } from '../text/filter-by-words.ts';
import { formatCost } from '../text/status-line.ts';
import { ago } from '../text/time.ts';
import type { BoardRow, ConversationList } from './conversation-list.ts';
import { findHomeFolder, type Listed, sortByUrgency } from './listed.ts';

export type { BoardRow };

/** A machine that is known by two names is listed once, under one that is live if there is any. */
export function listDistinct(lists: readonly ConversationList[]): ConversationList[] {
  const sameEngine = Map.groupBy(lists, (list) => list.engineId ?? list);
  return [...sameEngine.values()].flatMap((same) => same.find(({ isLive }) => isLive) ?? same.slice(0, 1));
}

export function listRows(lists: readonly ConversationList[], now: number): BoardRow[] {
  const rows = listDistinct(lists).flatMap((list) => list.conversations ?? []);
  return sortByUrgency(omitCopies(rows), now);
}

/** A conversation that has moved is listed at its owner, or else once, as the copy with the latest record. */
function omitCopies(rows: BoardRow[]): BoardRow[] {
  const ids = new Set(rows.flatMap(({ id, moved, hasArrived }) => (moved || hasArrived ? id : [])));
  if (ids.size === 0) return rows;
  // A machine that was switched off straight after a move is last known as the owner.
  const rank = ({ moved, isOnlyHere, list }: BoardRow): number => (moved || isOnlyHere ? 0 : list.isLive ? 2 : 1);
  const time = ({ moved, updated }: BoardRow): number => moved?.at ?? updated;
  const sorted = rows.filter(({ id }) => ids.has(id)).sort((a, b) => rank(a) - rank(b) || time(a) - time(b));
  const best = new Map(sorted.map((row) => [row.id, row]));
  return rows.filter((row) => (best.get(row.id) ?? row) === row);
}

export const filterRows = (rows: readonly BoardRow[], words: string): readonly BoardRow[] =>
  filterByWords(rows, words, (row) => [row.title, `${formatPlace(row)} ${row.state} ${row.id.slice(0, 8)}`]);

/** Such as `devbox:app (fix-login)`. */
export function formatPlace(row: BoardRow): string {
  const branch = row.checkout?.branch;
  const folder = findHomeFolder(row).split('/').findLast(Boolean) ?? '/';
  const after = row.moved ? ` → ${row.moved.machine}` : branch ? ` (${branch})` : '';
  return `${row.list.name}:${folder}${after}`;
}

/** What was in progress on a machine that cannot be reached is not claimed to be so still. */
export function formatState({ state, unsent, isDraft, refusal, moved }: Listed, isLive: boolean): string {
  if (moved) return unsent.length > 0 ? 'waiting to send' : 'moved';
  if (refusal) return 'refused';
  if (unsent.length > 0 && (!isLive || state !== 'waiting')) return 'waiting to send';
  if (isDraft) return 'draft';
  return !isLive && (state === 'running' || state === 'waiting') ? `was ${state}` : state;
}

export const formatTotals = ({ progress, lines, cost = 0 }: Listed): string[] =>
  [
    progress ? `${progress.done}/${progress.total} steps` : '',
    lines?.added || lines?.removed ? `+${lines.added} −${lines.removed}` : '',
    formatCost(cost),
  ].filter(Boolean);

/** Says how old a list is that is not live, and why. */
export function formatAbsence({ engine, knownAt, why }: ConversationList, now: number): string {
  const isFirstDial = !why && (engine?.state.state ?? 'connecting') !== 'reconnecting';
  const known = knownAt === undefined ? '' : `last known ${ago(knownAt, now)}`;
  return [isFirstDial ? 'connecting' : '', known, isFirstDial ? '' : (why ?? 'reconnecting')]
    .filter(Boolean)
    .join(' · ');
}
