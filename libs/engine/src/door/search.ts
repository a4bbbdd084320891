// Searches a transcript from its end, a page at a time. It keeps no index, and lets other work in between pages.
import { setImmediate } from 'node:timers/promises';
import { type Clip, type Entry, head, LivePage, tail, toText } from '@belay/conversation';
import type { Hit } from '@belay/wire';
import type { Ledger } from '../store/ledger.ts';
import { beating } from './beating.ts';
import type { Method } from './method.ts';

const LONGEST_SEARCH_MS = 10_000;

export const search: Method<'search'> = (call, { conversation, query, skip, most, length }) =>
  beating(call, async () => {
    const { engine, stream } = call;
    const { store, clock } = engine.options;
    const summary = store.named(conversation);
    const words = query.split(/\s+/).filter(Boolean).map(patternOf);
    const phrase = patternOf(query);
    const deadline = clock.now() + LONGEST_SEARCH_MS;
    const hits: Hit[] = [];
    let passed = 0;
    for (const page of passagesOf(store.ledger(summary))) {
      for (const { at, who, text } of page) {
        if (!words.every((word) => word.test(text)) || passed++ < skip) continue;
        if (hits.length === most) return stream.send({ type: 'hits', hits, more: true });
        const place = text.search(phrase.test(text) ? phrase : (words[0] ?? phrase));
        hits.push({ at, who, text: excerptOf(text, place, length) });
      }
      if (page[0] && clock.now() > deadline) return stream.send({ type: 'hits', hits, more: false, until: page[0].at });
      await setImmediate();
      if (!stream.open) return;
    }
    stream.send({ type: 'hits', hits, more: false });
  });

const patternOf = (text: string): RegExp => new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'iu');

/** What each page says, newest first. A reply that runs over several pages is whole, on its first. */
function* passagesOf(ledger: Ledger): Generator<Hit[]> {
  const whole = (clip: Clip | undefined): string => {
    const bytes = clip?.whole && ledger.blob(clip.whole.hash);
    return bytes ? toText(bytes) : (clip?.text ?? '');
  };
  const updates = ledger.updates();
  if (updates.length === 0) return;
  let rest = '';
  for (let { entries, number } = LivePage.load(updates).read(); ; ) {
    const passages: Hit[] = [];
    for (const entry of entries.toReversed()) {
      const { at } = entry;
      if (entry.kind === 'message') passages.push({ at, who: entry.device.name, text: whole(entry.body) });
      else if (entry.kind === 'result') passages.push({ at, who: 'output', text: whole(entry.output) });
      else if (entry.kind === 'notice') passages.push({ at, who: 'belay', text: entry.sentence });
      else if (entry.kind === 'call') {
        passages.push({ at, who: entry.tool, text: `${whole(entry.subject)}\n${whole(entry.diff)}` });
      } else if (entry.kind === 'reply' && entry.continues !== undefined) rest = entry.text + rest;
      else if (entry.kind === 'reply') {
        passages.push({ at, who: entry.thought ? 'thought' : 'reply', text: entry.text + rest });
        rest = '';
      }
    }
    yield passages;
    const sealed = ledger.page(--number);
    if (!sealed) return;
    // This engine wrote it, and checking its shape would take most of the time.
    entries = JSON.parse(toText(sealed)).entries as Entry[];
  }
}

function excerptOf(text: string, at: number, length: number): string {
  if (text.length <= length) return text;
  const lead = tail(text.slice(0, at), Math.floor(length / 3));
  const before = lead.length < at ? lead.replace(/^\S*\s/, '') : lead;
  const after = head(text.slice(at), length - before.length);
  return `${before.length < at ? '…' : ''}${before}${after}${at + after.length < text.length ? '…' : ''}`;
}
