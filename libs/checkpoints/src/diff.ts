// /diff shows what has changed in the workspace during the conversation, or in the last turn that changed it.
import type { Turn } from '@belay/agent';
import type { Change } from './change.ts';
import { changesBetween, permitted, visible } from './compare.ts';
import { isUnder, type Name } from './names.ts';
import { listed, preview, privateIn } from './preview.ts';
import type { Recorder } from './recorder.ts';
import { refusals } from './refusals.ts';
import type { Site } from './sites.ts';
import { type Snapshot, withoutIgnored } from './snapshot.ts';
import { changesOf } from './step.ts';
import { combine } from './unwind.ts';
import { files } from './wording.ts';

export async function diff(recorder: Recorder, turn: Turn): Promise<void> {
  const argument = turn.task?.argument ?? '';
  if (argument !== '' && argument !== 'last') throw refusals.badDiff();
  const all = recorder.catalogue.of(turn.conversation);
  const checkpoints = all.filter(({ expired }) => expired !== 'all').slice(argument ? -1 : 0);
  const text = await recorder.sites.visit(turn, turn.signal, async (site) => {
    const [first] = checkpoints;
    const now = await recorder.look(turn, site).then(withoutIgnored, (why: unknown) => {
      // If no snapshot can be taken, show the file tools' changes. If there are none either, report the reason.
      if (!first || site.signal?.aborted) throw why;
      return undefined;
    });
    if (!first)
      return all[0] ? 'Its checkpoints have expired.' : 'No turn of this conversation has changed the workspace.';
    const made: Change[][] = [];
    for (const each of checkpoints) made.push(changesOf(await recorder.stepsOf(turn, site, each)));
    const then = recorder.catalogue.snapshotOf(first);
    const ignored = new Set([then, now].flatMap((snapshot) => snapshot?.leftOut ?? []));
    const found =
      !argument && then && now ? await since(site, then, now, made.flat(), ignored) : await combine(site, made.flat());
    const changes = await permitted(site, found);
    const start = first === all[0] ? 'this conversation first changed the workspace' : `checkpoint ${first.number}`;
    const when = argument ? `in the turn ${code(first.gist, ' ')}` : `since ${start}`;
    if (changes.length === 0) return `Nothing is different ${when}.`;
    const hidden = [...ignored, ...privateIn(made.flat())];
    const body = await preview(turn, site, changes, hidden, ['added', 'changed', 'deleted']);
    return `${files(listed(changes).length)} changed ${when}:\n\n${code(body.replace(/\n$/, ''), '\n', 'diff')}\n`;
  });
  turn.report({ type: 'text', text });
}

/** Finds the changes between two snapshots, whoever made them. An ignored file counts only if a call changed it. */
async function since(
  site: Site,
  then: Snapshot,
  now: Snapshot,
  made: readonly Change[],
  ignored: ReadonlySet<Name>,
): Promise<Change[]> {
  const apart = await combine(
    site,
    made.filter((change) => change.ignored || isUnder(ignored, change.name)),
  );
  const named = new Set(apart.map(({ name }) => name));
  const recorded = visible(await changesBetween(site, then, now), then, now);
  return [...recorded.filter(({ name }) => !named.has(name) && !site.bounds.isBeyond(name)), ...apart];
}

/** Wraps text as Markdown code, with a fence longer than any run of backticks in the text (S5). */
function code(text: string, gap: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence + language, text, fence].join(gap);
}
