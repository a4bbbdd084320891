// Formats the end of a transcript as plain text, for an agent that takes over a conversation.
import { type Entry, head, INSTALL_TOOL, tail } from '@belay/conversation';
import type { Transcript } from '../conversation/transcript.ts';

const ENTRIES = 400;
const LENGTH = 48 * 1024;
const OUTPUT_LENGTH = 500;
const HEADING = 'The latest part of the conversation so far, for context. All of it has happened: repeat none of it.';

/** Covers the entries from id `from` up to `before`. Returns an empty string if there is nothing to tell. */
export function formatRecap(transcript: Transcript, from = 0, before: number = transcript.nextId): string {
  const entries = withoutResent(withoutInstalls(transcript.since(Math.max(from, before - ENTRIES)))).filter(
    ({ id }) => id < before,
  );
  const text = tail(entries.map(formatEntry).join(''), LENGTH).trim();
  return text && `${HEADING}\n\n<conversation>\n${text}\n</conversation>`;
}

/** Installing the agent was belay's work, and no part of the task. */
function withoutInstalls(entries: readonly Entry[]): Entry[] {
  const ids = new Set(
    entries.flatMap((entry) => (entry.kind === 'call' && entry.tool === INSTALL_TOOL ? entry.id : [])),
  );
  return entries.filter((entry) => !ids.has(entry.kind === 'result' ? entry.call : entry.id));
}

/** Leaves out a message that led to nothing before its turn failed, if the user's next message repeats it. */
function withoutResent(entries: readonly Entry[]): Entry[] {
  const resent = new Set<Entry>();
  let last: { message: Entry<'message'>; hasFailed: boolean } | undefined;
  for (const entry of entries) {
    if (entry.kind === 'message') {
      if (last?.hasFailed && last.message.body.text === entry.body.text) resent.add(last.message);
      last = { message: entry, hasFailed: false };
    } else if (entry.kind === 'end' && last) last.hasFailed = entry.outcome === 'failed';
    else if (entry.kind === 'reply' || entry.kind === 'call') last = undefined;
  }
  return entries.filter((entry) => !resent.has(entry));
}

function formatEntry(entry: Entry): string {
  switch (entry.kind) {
    case 'message':
      return `\n\nPerson: ${[entry.body.text, ...(entry.files ?? []).map(({ path }) => path)].join('\n')}`;
    case 'reply':
      if (entry.thought) return '';
      return entry.continues === undefined ? `\n\nAgent: ${entry.text}` : entry.text;
    case 'call':
      return `\n\nTool call ${entry.id}: ${entry.tool} ${entry.subject.text}`;
    case 'result':
      return `\nResult of ${entry.call}, ${entry.status}: ${head(entry.output.text, OUTPUT_LENGTH)}`;
    case 'notice':
      return entry.recap ? `\n\nbelay: ${entry.recap}` : '';
    default:
      return '';
  }
}
