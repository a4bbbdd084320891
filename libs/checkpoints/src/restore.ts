// /undo and /restore: show the change, ask, record the present, and go on only if it is still the same change.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { ToolCall, ToolResult, Turn } from '@belay/agent';
import { causeOf } from '@belay/home';
import { messageOf } from '@belay/wire';
import { apply } from './apply.ts';
import type { Catalogue } from './catalogue.ts';
import { foldersOf, type Name, textOf } from './names.ts';
import { editedBetweenTurns, type Goal, type Plan, planRestore } from './plan.ts';
import { preview } from './preview.ts';
import type { Recorder } from './recorder.ts';
import { refusals } from './refusals.ts';
import { type Site, snapshot } from './snapshot.ts';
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
  // It has a checkpoint only once it has begun to write, so this is after a crash.
  const begun = recorder.checkpointOf(turn);
  if (begun) throw cutShort(turn, 'the engine ended', begun.number);
  const goal = goalOf(catalogue, turn);
  const proposal = await sites.visit(turn, turn.signal, (site) => propose(recorder, turn, site, goal));
  if (!proposal || !(await turn.permit(proposal.call))) return;
  const result = await sites
    .visit(turn, turn.signal, (site) => carryOut(recorder, turn, site, goal, proposal.plan))
    .catch((error: unknown): ToolResult => ({ status: 'failed', text: messageOf(error) }));
  // A call's text is folded away, and this is to be read.
  turn.report({ type: 'result', call: proposal.call.id, result: { ...result, text: '' } });
  turn.report({ type: 'notice', tone: result.status === 'ok' ? 'info' : undefined, sentence: result.text });
}

function goalOf(catalogue: Catalogue, { conversation, task }: Turn): Goal {
  const all = catalogue.of(conversation);
  if (all.length === 0) throw refusals.noCheckpoints();
  const isUndo = task?.name === 'undo';
  if (isUndo && task.argument) throw refusals.badUndo();
  const checkpoint = isUndo ? all.at(-1) : all.find(({ number }) => String(number) === task?.argument);
  if (!checkpoint) throw refusals.noCheckpoint(task?.argument ?? '');
  const later = all.filter(({ number }) => number > checkpoint.number);
  return { checkpoint, later, snapshot: catalogue.snapshotOf(checkpoint), scope: isUndo ? 'turn' : 'workspace' };
}

async function propose(recorder: Recorder, turn: Turn, site: Site, goal: Goal): Promise<Proposal | undefined> {
  const { checkpoint, scope } = goal;
  const now = await snapshot(site);
  const plan = await planRestore(site, goal, now);
  const spared = plan.spared.length > 0 ? [`What was ignored or not recorded stays: ${some(plan.spared)}.`] : [];
  if (plan.changes.length === 0) {
    const sentence = [`There is nothing to take back for ${describe(checkpoint)}.`, ...spared].join(' ');
    turn.report({ type: 'notice', tone: 'info', sentence });
    return undefined;
  }
  const names = plan.changes.map(({ name }) => name);
  const edited = await editedBetweenTurns(site, goal, now);
  const lost = names.filter((name) => edited.has(name));
  const until = (scope === 'turn' && checkpoint.ended) || recorder.clock.now();
  const title = [
    scope === 'turn' ? `Undo “${checkpoint.gist}”` : `Restore ${describe(checkpoint)}`,
    // A long diff scrolls its list of files out of sight.
    `(${some(names)})?`,
    ...(lost.length > 0 ? [`This also takes back edits made outside this conversation to ${some(lost)}.`] : []),
    ...(recorder.catalogue.isShared(checkpoint, checkpoint.began, until)
      ? ['Another conversation was working here too, and some of this may be its work.']
      : []),
    ...spared,
  ].join(' ');
  const diff = await preview(turn, site, now.tree, plan.changes, ['recreate', 'revert', 'delete']);
  const call: ToolCall = {
    id: `restore-${turn.id}`,
    tool: turn.task?.name ?? 'restore',
    subject: describe(checkpoint),
    // These bytes were here before, so rules about what a patch may add or how large it may be are not asked.
    action: { kind: 'write', path: join(site.workspace, textOf(commonTo(names))), diff: '' },
    diff,
    ask: { title },
  };
  return { plan, call };
}

async function carryOut(recorder: Recorder, turn: Turn, site: Site, goal: Goal, shown: Plan): Promise<ToolResult> {
  const now = await snapshot(site);
  const { changes } = await planRestore(site, goal, now);
  if (!isDeepStrictEqual(changes, shown.changes)) throw refusals.changedMeanwhile(turn.gist);
  const { number } = await recorder.begin(turn, site, now);
  await apply(site, changes, goal.snapshot).catch(async (error: unknown) => {
    const left = await snapshot(site).catch(() => undefined);
    if (left?.tree === now.tree) throw refusals.notRestored(causeOf(error));
    throw cutShort(turn, causeOf(error), number);
  });
  const names = changes.map(({ name }) => name);
  const done = `The person put ${some(names, NAMED_TO_MODEL)} back to ${describe(goal.checkpoint)}.`;
  turn.report({ type: 'remember', text: `${done} Later changes to them are gone. ${READ_AGAIN}` });
  const text = `Restored ${files(names.length)}. /undo reverses this, and /restore goes further back.`;
  return { status: 'ok', text, summary: files(names.length) };
}

function cutShort(turn: Turn, cause: string, number: number): Error {
  turn.report({ type: 'remember', text: `${IN_PART} ${READ_AGAIN}` });
  return refusals.cutShort(cause, number);
}

/** The deepest path that covers them all, which is what the policy is asked about. */
function commonTo([first = '', ...rest]: readonly Name[]): Name {
  const covers = (folder: Name): boolean => rest.every((name) => name.startsWith(`${folder}/`));
  return [...foldersOf(first), first].findLast(covers) ?? '';
}
