// The errors for a checkpoint that cannot be made or used. Each is one sentence with the cause and the next step.
import { final, type Refusal } from '@belay/wire';
import { MAX_FILES, MAX_NEW_MIB } from './limits.ts';

export const TOO_LARGE = 'workspace-too-large';

const tooLarge = (reason: string): Refusal =>
  final(TOO_LARGE, `The workspace ${reason}: work in a smaller folder, or list what is generated in .gitignore.`);

export const refusals = {
  noGit: (): Refusal => final('no-git', "There is no git on the engine's machine: install it there."),
  gitFailed: (cause: string): Refusal =>
    final('git-failed', `Git failed (${cause}): fix that on the engine's machine, and try again.`),
  workspaceGone: (workspace: string): Refusal =>
    final('no-folder', `The workspace ${workspace} no longer exists: put the folder back.`),
  tooManyFiles: (): Refusal => tooLarge(`has over ${MAX_FILES.toLocaleString('en')} files`),
  tooManyBytes: (): Refusal => tooLarge(`has over ${MAX_NEW_MIB / 1024} GiB of new files`),
  tooSlow: (seconds: number): Refusal => tooLarge(`took over ${seconds} s to read`),
  brokenPolicy: (path: string): Refusal =>
    final('bad-policy', `The policy in ${path} cannot be read: \`belay policy lint\` says why.`),

  noCheckpoints: (): Refusal =>
    final('no-checkpoint', 'This conversation has no checkpoint yet: one is made when a turn changes the workspace.'),
  leftBehind: (machine: string): Refusal =>
    final(
      'no-checkpoint',
      `The earlier checkpoints stayed on ${machine} when the conversation moved, and no turn has changed a file since.`,
    ),
  noCheckpoint: (named: string): Refusal =>
    final('no-checkpoint', `There is no checkpoint ${named}: /restore alone lists them.`),
  expired: (number: number): Refusal =>
    final('no-checkpoint', `Checkpoint ${number} has expired, to make room for newer ones: /restore lists the rest.`),
  rewindExpired: (): Refusal =>
    final('no-checkpoint', 'The checkpoints from that far back have expired, so the files stay as they are: use git.'),
  otherBranch: (then: string, now: string, number: number | undefined): Refusal =>
    final(
      'other-branch',
      `That turn worked on ${then}, and the workspace is now on ${now}, so nothing was changed: switch back and ` +
        `/undo there${number ? `, or bring that branch's files here with /restore ${number}` : ''}.`,
    ),
  badUndo: (path: string): Refusal =>
    final(
      'bad-undo',
      `No turn has changed ${path}: /undo takes a path that /diff lists, and /restore goes further back.`,
    ),
  noTurn: (): Refusal =>
    final(
      'no-checkpoint',
      'That turn has no checkpoint here, as after a fork, a move or an expiry: /diff shows what is left.',
    ),
  noBranch: (workspace: string): Refusal =>
    final('no-branch', `${workspace} is not in a git repository that has a commit: review the conversation instead.`),
  staleReview: (): Refusal => final('changed', 'That file has changed since it was listed: reload the review.'),
  changedSinceShown: (name: string): Refusal =>
    final(
      'changed',
      `${name} is no longer as that diff shows it, so nothing was reverted: look at it again in the conversation's changes.`,
    ),
  notRevertible: (name: string): Refusal =>
    final('bad-revert', `A review does not show the content of ${name}, so it cannot revert it: use /undo ${name}.`),
  noRoom: (name: string): Refusal =>
    final(
      'not-restored',
      `Other files are in the way of ${name}, so nothing was reverted: revert or move those first.`,
    ),
  badRevert: (): Refusal => final('bad-revert', 'That is not a file or a hunk of a review: choose one in /diff.'),
  badDiff: (): Refusal => final('bad-diff', 'Use /diff for the whole conversation, or /diff last for its last change.'),
  changedMeanwhile: (command: string): Refusal =>
    final('changed', `The workspace changed while the question waited, so nothing was restored: run ${command} again.`),
  notRestored: (cause: string): Refusal =>
    final(
      'not-restored',
      `Nothing was restored, since a file could not be written (${cause}): fix that and try again.`,
    ),
  interrupted: (cause: string, number: number | undefined): Refusal =>
    final(
      'cut-short',
      `The restore stopped part of the way (${cause}): ${number ? `/restore ${number}` : '/undo'} ` +
        'puts back what it changed.',
    ),
};
