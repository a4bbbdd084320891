// /undo and /restore: preview the changes, ask, record the current state, and apply them if they are still the same.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ToolCall, ToolResult, Turn } from '@belay/agent';
import { causeOf } from '@belay/home';
import { messageOf } from '@belay/wire';
import { apply } from './apply.ts';
import { isSame, isUnrecorded } from './change.ts';
import { type Goal, goalOf, planFor } from './goal.ts';
import { foldersOf, type Name, textOf } from './names.ts';
import { madeIn, type Plan } from './plan.ts';
import { presentIn } from './present.ts';
import { listed, preview, privateIn } from './preview.ts';
import { exceptionsTo, warningsAbout } from './question.ts';
import type { Recorder } from './recorder.ts';
import { refusals } from './refusals.ts';
import type { Site } from './sites.ts';
import { describe, files, some } from './wording.ts';

const NAMED_TO_MODEL = 50;
const IN_PART = 'The person began to restore the workspace from a checkpoint, and that stopped part of the way.';
const READ_AGAIN = 'Read files again before you rely on them.';

interface Proposal {
  readonly plan: Plan;
  readonly call: ToolCall;
}

export async function restore(recorder: Recorder, turn: Turn): Promise<void> {
  const { catalogue, sites } = recorder;
  // This turn gets a checkpoint only when it starts writing, so finding one means that it is resuming after a crash.
  const begun = recorder.checkpointOf(turn);
  if (begun) throw cutShort(turn, 'the engine ended', begun.number);
  const goal = goalOf(catalogue, turn);
  const proposal = await sites.visit(turn, turn.signal, (site) => propose(recorder, turn, site, goal));
  if (!proposal || !(await turn.permit(proposal.call))) return;
  const result = await sites
    .visit(turn, turn.signal, (site) => carryOut(recorder, turn, site, goal, proposal.plan))
    .catch((error: unknown): ToolResult => ({ status: 'failed', text: messageOf(error) }));
  // Report the text as a notice, because windows collapse the text of a call's result.
  turn.report({ type: 'result', call: proposal.call.id, result: { ...result, text: '' } });
  turn.report({ type: 'notice', tone: result.status === 'ok' ? 'info' : undefined, sentence: result.text });
}

async function propose(recorder: Recorder, turn: Turn, site: Site, goal: Goal): Promise<Proposal | undefined> {
  const { checkpoint, scope } = goal;
  const { plan, turns, heads, now } = await planFor(recorder, turn, site, goal);
  const exceptions = exceptionsTo(plan, turns);
  if (plan.changes.length === 0) {
    const overwrite = [...plan.spared.values()].includes('overlapping') && scope === 'turn' && checkpoint.before;
    const way = overwrite ? [`/restore ${checkpoint.number} takes your edits back too.`] : [];
    const sentence = [`There is nothing to take back for ${describe(checkpoint)}.`, ...exceptions, ...way].join(' ');
    turn.report({ type: 'notice', tone: 'info', sentence });
    return undefined;
  }
  const names = listed(plan.changes).map(({ name }) => name);
  const until = (scope === 'turn' && checkpoint.ended) || recorder.clock.now();
  const isShared = recorder.catalogue.isShared(checkpoint, checkpoint.began, until);
  const title = [
    scope === 'turn' ? `Undo “${checkpoint.gist}”` : `Restore ${describe(checkpoint)}`,
    // Name the files in the title too, because a long diff scrolls its list of files off the screen.
    `(${some(names)})?`,
    ...warningsAbout(plan, turns, { heads, isShared }),
    ...exceptions,
  ].join(' ');
  const made = turns.flatMap(madeIn);
  const ignored = [
    recorder.catalogue.snapshotOf(checkpoint)?.leftOut ?? [],
    now?.ignored?.roots ?? [],
    privateIn(made),
  ].flat();
  const diff = await preview(turn, site, plan.changes, ignored, ['recreate', 'revert', 'delete']);
  const call: ToolCall = {
    id: `restore-${turn.id}`,
    tool: turn.task?.name ?? 'restore',
    subject: describe(checkpoint),
    // The diff is empty so that rules on a patch's size and content do not apply to restoring earlier content.
    action: { kind: 'write', path: join(site.workspace, textOf(commonTo(names))), diff: '' },
    diff,
    ask: { title },
  };
  return { plan, call };
}

async function carryOut(recorder: Recorder, turn: Turn, site: Site, goal: Goal, shown: Plan): Promise<ToolResult> {
  const began = recorder.clock.now();
  const { plan, heads, now } = await planFor(recorder, turn, site, goal);
  const { changes } = plan;
  if (!isDeepStrictEqual(changes, shown.changes)) throw refusals.changedMeanwhile(turn.gist);
  const own = await recorder.begin(turn, site, now, began);
  const step = recorder.catalogue.addStep(own, { changes, headBefore: heads[1], headAfter: heads[1] });
  await apply(site, changes).catch((error: unknown) => {
    const present = presentIn(site.workspace);
    const hasChanged = changes.some(({ name, from }) => !isSame(present(name)?.version, from));
    const cause = [causeOf(error), Object(error).path].filter(Boolean).join(' on ');
    if (hasChanged) throw cutShort(turn, cause, own.number);
    recorder.catalogue.removeStep(step);
    throw refusals.notRestored(cause);
  });
  const names = listed(changes).map(({ name }) => name);
  const what = some(names, NAMED_TO_MODEL);
  const done =
    goal.scope === 'turn'
      ? `The person put ${what} back to ${describe(goal.checkpoint)}, but for their own edits.`
      : `The person put ${what} back to ${describe(goal.checkpoint)}. Later changes to them are gone.`;
  turn.report({ type: 'remember', text: `${done} ${READ_AGAIN}` });
  const exception = changes.some(({ from }) => isUnrecorded(from)) ? ' but for what was too large' : '';
  const text = `Restored ${files(names.length)}. /undo reverses this${exception}, and /restore goes further back.`;
  return { status: 'ok', text, summary: files(names.length) };
}

function cutShort(turn: Turn, cause: string, number: number): Error {
  turn.report({ type: 'remember', text: `${IN_PART} ${READ_AGAIN}` });
  return refusals.cutShort(cause, number);
}

/** Finds the deepest path that contains all the names. The policy is checked against that path. */
function commonTo([first = '', ...rest]: readonly Name[]): Name {
  const covers = (folder: Name): boolean => rest.every((name) => name.startsWith(`${folder}/`));
  return [...foldersOf(first), first].findLast(covers) ?? '';
}
