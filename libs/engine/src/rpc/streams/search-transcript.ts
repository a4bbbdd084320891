// Searches a transcript from its end, a page at a time. There is no index, so it yields between pages.
import { setImmediate } from 'node:timers/promises';
import { type Clip, type Entry, head, LivePage, tail, toText } from '@belay/conversation';
import type { Hit } from '@belay/wire';
import type { ConversationStore } from '../../store/conversation-store.ts';
import type { StreamHandler } from '../handler.ts';

const TIMEOUT_MS = 10_000;

export const searchTranscript: StreamHandler<'search', 'store' | 'clock'> = (context, request) =>
  context.caller.withHeartbeat(async () => {
    const { store, clock, stream } = context;
    const { conversation, query, skip, most, length } = request;
    const summary = store.getByPrefix(conversation);
    const words = query.split(/\s+/).filter(Boolean).map(toPattern);
    const phrase = toPattern(query);
    const deadline = clock.now() + TIMEOUT_MS;
    const hits: Hit[] = [];
    let skipped = 0;
    for (const page of readPassages(store.conversation(summary))) {
      for (const { at, who, text } of page) {
        if (!words.every((word) => word.test(text)) || skipped++ < skip) continue;
        if (hits.length === most) return stream.send({ type: 'hits', hits, more: true });
        const position = text.search(phrase.test(text) ? phrase : (words[0] ?? phrase));
        hits.push({ at, who, text: cutExcerpt(text, position, length) });
      }
      if (page[0] && clock.now() > deadline) return stream.send({ type: 'hits', hits, more: false, until: page[0].at });
      await setImmediate();
      if (!stream.open) return;
    }
    stream.send({ type: 'hits', hits, more: false });
  });

const toPattern = (text: string): RegExp => new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'iu');

/** Yields each page's text, newest first. A reply that spans several pages is yielded whole, with its first page. */
function* readPassages(store: ConversationStore): Generator<Hit[]> {
  const expand = (clip: Clip | undefined): string => {
    const bytes = clip?.whole && store.blob(clip.whole.hash);
    return bytes ? toText(bytes) : (clip?.text ?? '');
  };
  const updates = store.updates();
  if (updates.length === 0) return;
  let rest = '';
  for (let { entries, number } = LivePage.load(updates).read(); ; ) {
    const passages: Hit[] = [];
    for (const entry of entries.toReversed()) {
      const { at } = entry;
      if (entry.kind === 'message') passages.push({ at, who: entry.device.name, text: expand(entry.body) });
      else if (entry.kind === 'result') passages.push({ at, who: 'output', text: expand(entry.output) });
      else if (entry.kind === 'notice') passages.push({ at, who: 'belay', text: entry.sentence });
      else if (entry.kind === 'call') {
        passages.push({ at, who: entry.tool, text: `${expand(entry.subject)}\n${expand(entry.diff)}` });
      } else if (entry.kind === 'reply' && entry.continues !== undefined) rest = entry.text + rest;
      else if (entry.kind === 'reply') {
        passages.push({ at, who: entry.thought ? 'thought' : 'reply', text: entry.text + rest });
        rest = '';
      }
    }
    yield passages;
    const sealed = store.page(--number);
    if (!sealed) return;
    // The page is not validated, because this engine wrote it and validation would take most of the search time.
    entries = JSON.parse(toText(sealed)).entries as Entry[];
  }
}

function cutExcerpt(text: string, at: number, length: number): string {
  if (text.length <= length) return text;
  const lead = tail(text.slice(0, at), Math.floor(length / 3));
  const before = lead.length < at ? lead.replace(/^\S*\s/, '') : lead;
  const after = head(text.slice(at), length - before.length);
  return `${before.length < at ? '…' : ''}${before}${after}${at + after.length < text.length ? '…' : ''}`;
}
