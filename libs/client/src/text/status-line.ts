// The text of the status line and of the labels on pending messages.
import { head } from '@belay/conversation';
import { summarizeShares } from '../sharing/describe-shares.ts';
import type { Pending, View } from '../view/view.ts';
import { sanitizeLine } from './sanitize.ts';
import { formatSize } from './size.ts';

const TITLE_LENGTH = 32;

export const truncate = (text: string, length: number): string =>
  text.length > length ? `${head(text, length - 1).trimEnd()}…` : text;

export const formatCost = (cost: number): string => (cost ? `$${cost.toFixed(cost < 0.01 ? 3 : 2)}` : '');

const formatExpiry = (at: number): string =>
  new Date(at).toLocaleString('en', { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });

/** The parts in display order. When the line is too narrow, the parts with the lowest `priority` are dropped first. */
export function statusParts(view: View): { text: string; priority: number; isElsewhere?: boolean }[] {
  const { location, title = '', agent = '', mode = '', jobs, model = '', usage, connection, notes = [] } = view;
  const used = usage && usage.contextLimit > 0 ? Math.round((100 * usage.context) / usage.contextLimit) : undefined;
  const roundTrip = connection.state === 'connected' ? connection.roundTrip : undefined;
  return [
    // This comes first, because a phone cuts the line off after a few words.
    { priority: 8, text: summarizeShares(view.shares ?? []) },
    {
      priority: 5,
      text:
        connection.state === 'connecting' && !view.ended
          ? `connecting to ${sanitizeLine(connection.machine)}`
          : sanitizeLine(location),
    },
    { priority: 5.5, text: view.elsewhere?.waiting ? `${view.elsewhere.waiting} waiting` : '', isElsewhere: true },
    { priority: 7, text: view.isSubAgent ? 'sub-agent (/parent goes back)' : '' },
    { priority: 6, text: view.guest?.expires && !view.ended ? `shared until ${formatExpiry(view.guest.expires)}` : '' },
    { priority: 0, text: truncate(sanitizeLine(title), TITLE_LENGTH) },
    ...notes.map(({ count, on }) => ({
      priority: 4.5,
      text: `${count} unread ${count === 1 ? 'note' : 'notes'}${on ? ` on ${sanitizeLine(on)}` : ''}`,
    })),
    { priority: 4.2, text: sanitizeLine(agent) },
    { priority: 6, text: sanitizeLine(mode) },
    { priority: 4.1, text: jobs ? `${jobs} ${jobs === 1 ? 'job' : 'jobs'}` : '' },
    { priority: 4.15, text: describePorts(view) },
    { priority: 3, text: sanitizeLine(model) },
    { priority: 2.5, text: view.thinking ? `thinking ${sanitizeLine(view.thinking)}` : '' },
    { priority: 4, text: used === undefined ? '' : `${used}% context` },
    { priority: 2, text: formatCost(usage?.cost ?? 0) },
    { priority: 1, text: roundTrip === undefined ? '' : `${Math.max(1, Math.round(roundTrip))} ms` },
  ];
}

function describePorts({ ports = [] }: View): string {
  const [first, ...others] = ports;
  if (!first) return '';
  const key = ports.some(({ canOpen }) => canOpen) ? ' (ctrl-p)' : '';
  if (others.length > 0) return `${ports.length} ports${key}`;
  return first.local ? `localhost:${first.local}` : `port ${first.port}${key}`;
}

/** The message that the Up key edits: one that is already held for an edit, or else the last. */
export const nextToEdit = (pending: readonly Pending[]): Pending | undefined =>
  pending.find(({ heldForEdit }) => heldForEdit) ?? pending.at(-1);

export function pendingLabel(pending: Pending, editing: boolean): string {
  const { steer, from, progress, heldForEdit, isUploading } = pending;
  const state = isUploading ? 'sending' : pending.state;
  const sent =
    progress?.sent && `${Math.floor((100 * progress.sent) / progress.size)}% of ${formatSize(progress.size)}`;
  const status = editing ? 'editing' : heldForEdit ? 'held for an edit' : state;
  const label = [status, sent, steer && 'to steer', from && `from ${sanitizeLine(from)}`];
  return label.filter(Boolean).join(' ');
}
