// A move as its user sees it, in a window or a shell: the plan, any question, the progress and the outcome.
import { type Forwarding, moveRefusals } from '@belay/wire';
import { checkMove, finishMove, type MoveOptions, type MovePlan, type MoveProgress, runMove } from '../move/index.ts';
import { reach } from '../move/move-end.ts';
import { sanitizeLine } from '../text/sanitize.ts';
import { formatSize } from '../text/size.ts';
import { isOwner } from './find-owner.ts';

export interface MoveQuestion {
  readonly text: string;
  /** `--yes` does not answer it (M3). */
  readonly needsPerson: boolean;
}

export interface MoveDialogue {
  showPlan(lines: readonly string[]): void;
  confirm(question: MoveQuestion): Promise<boolean>;
  /** `stage` is the same for lines that differ only in their numbers. */
  progress(line: string, stage: MoveProgress['stage']): void;
}

export interface Moved {
  /** The whole id. */
  readonly conversation: string;
  readonly forwarding: Forwarding;
  /** What stayed behind and what is different now, one sentence a line. */
  readonly remarks: readonly string[];
}

/** Finishes a move to the same target that was cut off. Throws `moved` if the conversation is on a third machine. */
export async function guideMove(options: MoveOptions, dialogue: MoveDialogue, signal: AbortSignal): Promise<Moved> {
  const { target, clock } = options;
  const check = await checkMove(options, signal);
  const { conversation } = check;
  if (check.kind === 'moved') {
    const { forwarding } = check;
    const isTarget = (await reach(target, clock, signal)).welcome.engine === forwarding.engine;
    if (isTarget) await finishMove({ ...options, conversation, forwarding, signal });
    if (isTarget && (await isOwner(await reach(target, clock, signal), conversation)))
      return { conversation, forwarding, remarks: [] };
    throw moveRefusals.moved(conversation, forwarding.machine);
  }
  const remarks = listRemarks(check);
  dialogue.showPlan([
    sanitizeLine(`Moving "${check.title || 'Untitled'}" to ${target.machine}:${check.to}`),
    ...remarks,
  ]);
  const question = findQuestion(check);
  if (question && !(await dialogue.confirm(question))) throw moveRefusals.cancelled();
  const onProgress = (progress: MoveProgress): void =>
    dialogue.progress(sanitizeLine(describeProgress(progress, target.machine)), progress.stage);
  return { conversation, forwarding: await runMove(check, { onProgress, signal }), remarks };
}

/** The lid is that of this device, which matters unless the conversation has come to it. */
export function describeMoved({ forwarding }: Moved, machine: string, isHere: boolean): string {
  const moved = sanitizeLine(`Moved to ${machine}:${forwarding.workspace}.`);
  return isHere ? `${moved} It now runs on this machine.` : `${moved} It is safe to close the lid.`;
}

function listRemarks({ staysBehind, changes, options }: MovePlan): string[] {
  const behind = staysBehind.length > 0 ? [`Stays on ${options.source.machine}: ${staysBehind.join('; ')}.`] : [];
  return [...behind, ...changes].map(sanitizeLine);
}

function findQuestion({ losses, protectedPaths }: MovePlan): MoveQuestion | undefined {
  const names = protectedPaths.join(', ');
  const sentences = [
    losses.length > 0 && `The move ends ${losses.join(' and ')}.`,
    names && `It brings changes to files that run by themselves or configure an agent: ${names}.`,
  ].filter(Boolean);
  return sentences.length > 0 ? { text: sanitizeLine(sentences.join(' ')), needsPerson: names !== '' } : undefined;
}

function describeProgress(progress: MoveProgress, machine: string): string {
  switch (progress.stage) {
    case 'copying':
      return `Copying ${formatSize(progress.sent)} of at most ${formatSize(progress.total)}`;
    case 'waiting':
      return `Waiting for ${progress.waitsFor}, which is interrupted in ${Math.ceil(progress.leftMs / 1000)} s`;
    case 'staging':
      return `Making its folder on ${machine}`;
    case 'retrying':
      return `Resuming. ${progress.why}`;
    case 'starting':
      return `Starting it on ${machine}`;
  }
}
