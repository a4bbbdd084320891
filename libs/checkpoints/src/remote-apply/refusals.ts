// The errors for changes that cannot be applied on another machine. Each has the cause and the next step.
import { final, type Refusal } from '@belay/wire';

const THERE = "--there applies a worktree to its main checkout on the conversation's machine";

export const remoteApplyRefusals = {
  noCheckout: (folder: string): Refusal =>
    final(
      'no-repository',
      `${folder} is not in a git checkout, so nothing was applied on this device: run belay in your clone of the ` +
        `repository. ${THERE}.`,
    ),
  noSourceCheckout: (workspace: string): Refusal =>
    final(
      'no-repository',
      `The conversation works in ${workspace}, which is not in a git checkout with a commit, so its changes cannot ` +
        'be matched to one: `belay diff` prints them as a patch.',
    ),
  otherFolder: (folder: string): Refusal =>
    final(
      'unrelated',
      `The conversation's folder has no commit, and did not move from ${folder}, so nothing was applied: run belay ` +
        'in the folder that it first moved from, or use `belay diff`, which prints the changes as a patch.',
    ),
  unrelated: (checkout: string, machine: string): Refusal =>
    final(
      'unrelated',
      `${checkout} has no commit or remote in common with the conversation's repository on ${machine}, so nothing ` +
        `was applied: run belay in your clone of that repository. ${THERE}.`,
    ),
  olderEngine: (machine: string): Refusal =>
    final('unsupported', `The belay on ${machine} is too old to send changes to this device: update it there.`),
  alreadyApplying: (checkout: string): Refusal =>
    final('in-use', `Another apply to ${checkout} is under way: answer its question, and try again.`),
  tooLarge: (what: string): Refusal =>
    final('too-large', `Nothing was applied, because the changes have ${what}: commit and push them instead.`),
  damaged: (): Refusal =>
    final('garbled', 'Nothing was applied, because the changes did not arrive as they were listed: try again.'),
  inTheWay: (checkout: string, names: string): Refusal =>
    final(
      'conflict',
      `Nothing was applied, because the changes would overwrite work in ${checkout} that git ignores or does not ` +
        `track: move ${names} aside, and try again.`,
    ),
};
