// /diff: what has changed in the workspace over the conversation, or in the last turn that changed it.
import type { Turn } from '@belay/agent';
import { isUnder } from './names.ts';
import { permittedChanges } from './plan.ts';
import { preview } from './preview.ts';
import type { Recorder } from './recorder.ts';
import { refusals } from './refusals.ts';
import { snapshot } from './snapshot.ts';
import { files } from './wording.ts';

export async function diff({ catalogue, sites }: Recorder, turn: Turn): Promise<void> {
  const argument = turn.task?.argument ?? '';
  if (argument !== '' && argument !== 'last') throw refusals.badDiff();
  const checkpoint = catalogue.of(turn.conversation).at(argument ? -1 : 0);
  const text = await sites.visit(turn, turn.signal, async (site) => {
    // First, so that a workspace which cannot be recorded is told why.
    const now = await snapshot(site);
    if (!checkpoint) return 'No turn of this conversation has changed the workspace.';
    const { before, after, gist } = checkpoint;
    const [unseenThen, unseenNow] = [new Set(catalogue.snapshotOf(checkpoint).leftOut), new Set(now.leftOut)];
    // A file that merely came into view, or went out of it, is neither new nor deleted.
    const changes = (await permittedChanges(site, before, (argument && after) || now.tree)).filter(
      ({ name, from, to }) => (from || !isUnder(unseenThen, name)) && (to || !isUnder(unseenNow, name)),
    );
    const when = argument ? `in the turn ${code(gist, ' ')}` : 'since this conversation first changed the workspace';
    if (changes.length === 0) return `Nothing is different ${when}.`;
    const body = await preview(turn, site, before, changes, ['added', 'changed', 'deleted']);
    return `${files(changes.length)} changed ${when}:\n\n${code(body.replace(/\n$/, ''), '\n', 'diff')}\n`;
  });
  turn.report({ type: 'text', text });
}

/** Markdown code that nothing in it can end (S5). */
function code(text: string, gap: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 2);
  const fence = '`'.repeat(longest + 1);
  return [fence + language, text, fence].join(gap);
}
