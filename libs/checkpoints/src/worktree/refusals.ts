// The errors for a worktree that cannot be made, applied or removed. Each has the cause and the next step.
import { final, type Refusal } from '@belay/wire';

export const worktreeRefusals = {
  noRepository: (workspace: string): Refusal =>
    final(
      'no-repository',
      `A worktree needs a git repository, and ${workspace} is in none: run \`git init\` and commit, ` +
        'or leave out --worktree.',
    ),
  ignoredWorkspace: (workspace: string, top: string): Refusal =>
    final(
      'no-repository',
      `The repository at ${top} ignores ${workspace}, so a worktree would not have it: leave out --worktree.`,
    ),
  noCommit: (top: string): Refusal =>
    final(
      'no-commit',
      `A worktree starts from a commit, and ${top} has none yet: commit first, or leave out --worktree.`,
    ),
  homeRepository: (top: string): Refusal =>
    final(
      'no-repository',
      `The repository at ${top} holds your home folder or belay's, so it is not copied: leave out --worktree.`,
    ),
  badBranch: (name: string): Refusal =>
    final('bad-branch', `Git does not allow ${JSON.stringify(name)} as a branch's name: choose one like fix-login.`),
  longBranch: (bytes: number): Refusal =>
    final('bad-branch', `The branch's name is over ${bytes} bytes: choose a shorter one.`),
  takenBranch: (name: string, existing: string): Refusal =>
    final(
      'taken-branch',
      name === existing
        ? `There is already a branch ${name}, and a worktree gets a new one: choose another name.`
        : `Git cannot have a branch ${name} beside the branch ${existing}: choose another name.`,
    ),
  noFolder: (path: string, cause: string): Refusal =>
    final(
      'no-worktree',
      `The folder ${path} could not be made (${cause}): set BELAY_WORKTREES to a folder that you can write.`,
    ),
  badParent: (setting: string): Refusal =>
    final(
      'bad-setting',
      `BELAY_WORKTREES is ${setting}: set it to an absolute path outside the repository and BELAY_HOME.`,
    ),
  notMade: (path: string, cause: string): Refusal =>
    final('no-worktree', `The worktree ${path} could not be made (${cause}): fix that, and try again.`),

  notInWorktree: (workspace: string): Refusal =>
    final(
      'no-worktree',
      `This conversation works in ${workspace}, which is not a worktree that belay made, so there is nothing ` +
        'to apply: start a task with --worktree.',
    ),
  noClone: (path: string): Refusal =>
    final(
      'no-worktree',
      `This conversation moved to ${path}, which has no other checkout on its machine: run \`belay apply\` with ` +
        '--at or --host on the machine that has yours.',
    ),
  gone: (path: string, branch: string): Refusal =>
    final(
      'no-folder',
      `The worktree ${path} has been moved or deleted: put it back, or get its commits with \`git merge ${branch}\`.`,
    ),
  checkedOut: (folder: string): Refusal =>
    final('branch-in-use', `It is checked out in ${folder}: delete it with git once you are done there.`),
  mainGone: (main: string): Refusal =>
    final('no-folder', `The main checkout ${main} has been moved or deleted: put it back.`),
  notRecorded: (branch: string): Refusal =>
    final(
      'not-recorded',
      'The worktree could not be recorded when it was made, so its changes are not known: commit them, ' +
        `and use \`git merge ${branch}\`.`,
    ),
  badApply: (): Refusal => final('usage', '/apply takes --markers, --undo or --yes, or nothing.'),
  conflicts: (main: string, details: string, hasText: boolean): Refusal =>
    final(
      'conflict',
      `Nothing was applied, because the changes conflict with those in ${main}. ${details} Commit there and have the ` +
        `agent merge that commit, or add --markers to apply the rest` +
        `${hasText ? ' and mark the conflicting lines' : ''}.`,
    ),
  noneApplicable: (details: string): Refusal => final('not-applied', `Nothing could be applied. ${details}`),
  changedMeanwhile: (): Refusal =>
    final('changed', 'The files changed while the question waited, so nothing was applied: apply them again.'),
  notApplied: (cause: string): Refusal =>
    final('not-applied', `Nothing was applied, since a file could not be written (${cause}): fix that and try again.`),
  interrupted: (cause: string): Refusal =>
    final('cut-short', `The main checkout was changed only in part (${cause}): /apply --undo puts it back.`),
  nothingApplied: (): Refusal =>
    final('no-checkpoint', 'This conversation has applied nothing, so there is nothing to take back.'),
};
