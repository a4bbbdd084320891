// Formats a note as a list row, as headers and as JSON. The text is untrusted, so sanitize it before printing.
import { hashNote, type Sent, type StoredNote, textOf } from './note.ts';

const SHORT_ID_LENGTH = 8;
const PREVIEW_LENGTH = 40;

export const shortId = (id: string): string => id.slice(0, SHORT_ID_LENGTH);

const formatIsoTime = (time: number): string => new Date(time).toISOString();

/** A note is `waiting` for a device to collect it, or `queued` until someone tries to deliver it. */
export function stateOf({ receipt, failure, route }: Sent): 'delivered' | 'failed' | 'waiting' | 'queued' {
  if (receipt) return 'delivered';
  if (failure) return 'failed';
  return route.kind === 'device' ? 'waiting' : 'queued';
}

export function describeStatus(note: Sent): string {
  const { id, route, receipt, failure } = note;
  const retry = `\`belay link retry ${shortId(id)}\``;
  if (receipt) return `Stored on ${route.name} at ${formatIsoTime(receipt.stored)}, with SHA-256 ${receipt.sha256}.`;
  if (failure) return `${failure} The note stays in the outbox, for ${retry}.`;
  if (route.kind === 'device') return `It waits here for ${route.name}, which collects it whenever it is connected.`;
  return `It is in the outbox: ${retry} sends it to ${route.name}.`;
}

/** The sender's self-chosen label is omitted, because in a list it could be mistaken for the authenticated name. */
export function rowOf(note: StoredNote, formatTime: (time: number) => string = formatIsoTime): string[] {
  const { id, route, replyTo } = note;
  const [line = ''] = /\S.*/.exec(textOf(note)) ?? [];
  const start = [...line.slice(0, 2 * PREVIEW_LENGTH)].slice(0, PREVIEW_LENGTH).join('');
  const preview = `${replyTo ? `re ${shortId(replyTo)}: ` : ''}${start}${start === line ? '' : '…'}`;
  if (note.box === 'outbox') return [shortId(id), stateOf(note), formatTime(note.written), `to ${route.name}`, preview];
  const from = `from ${route.name} (${note.proof})`;
  return [shortId(id), note.unread ? 'unread' : 'read', formatTime(note.receipt.stored), from, preview];
}

export function headingOf(note: StoredNote): string[][] {
  const { id, route, label, written, replyTo } = note;
  return [
    ['id', id],
    note.box === 'inbox' ? ['from', `${route.name} (${note.proof})`] : ['to', route.name],
    ['label', `${JSON.stringify(label)}, as the sender chose`],
    ['written', formatIsoTime(written)],
    ...(replyTo ? [['reply to', replyTo]] : []),
    note.box === 'inbox'
      ? ['receipt', `Stored here at ${formatIsoTime(note.receipt.stored)}, with SHA-256 ${note.receipt.sha256}.`]
      : [stateOf(note), describeStatus(note)],
  ];
}

export function recordOf(note: StoredNote): Record<string, unknown> {
  const { id, box, route, label, written, replyTo, data, receipt } = note;
  const status =
    note.box === 'inbox'
      ? { from: route.name, authenticated_as: note.proof, unread: note.unread }
      : { to: route.name, state: stateOf(note), error: note.failure ?? null };
  return {
    id,
    box,
    ...status,
    sender: label,
    time: formatIsoTime(written),
    reply_to: replyTo ?? null,
    bytes: data.length,
    sha256: receipt?.sha256 ?? hashNote(note),
    receipt: receipt ? { ...receipt, stored: formatIsoTime(receipt.stored) } : null,
    text: textOf(note),
  };
}
