// The errors for a workspace that cannot move or land. Each has the cause and the next step.
import { codeOf } from '@belay/home';
import { final, type Refusal } from '@belay/wire';
import { MIB } from '../limits.ts';
import { TOO_LARGE } from '../refusals.ts';
import { MAX_TRACKED_FILES, MAX_UNCOMMITTED_FILES, MAX_UNCOMMITTED_GIB } from './limits.ts';

const formatMib = (bytes: number): string => `${Math.ceil(bytes / MIB).toLocaleString('en')} MiB`;

const tooLarge = (top: string, what: string): Refusal =>
  final('too-large-to-move', `${top} has over ${what}, so it does not move: list what is generated in .gitignore.`);

/** Replaces the error for a listing that is over its limit, which speaks of checkpoints. */
export const whenTooMany =
  (refusal: Error) =>
  (error: unknown): never => {
    throw codeOf(error) === TOO_LARGE ? refusal : error;
  };

export const transferRefusals = {
  homeFolder: (top: string): Refusal =>
    final('not-movable', `${top} holds your home folder or belay's, so it does not move: work in a project's folder.`),
  tooManyUncommitted: (top: string): Refusal =>
    tooLarge(top, `${MAX_UNCOMMITTED_FILES.toLocaleString('en')} uncommitted files`),
  tooManyBytes: (top: string): Refusal => tooLarge(top, `${MAX_UNCOMMITTED_GIB} GiB of uncommitted files`),
  tooManyTracked: (): Refusal =>
    final(
      'too-large-to-move',
      `The repository has over ${MAX_TRACKED_FILES.toLocaleString('en')} files, so it does not move: push it instead.`,
    ),
  inProgress: (top: string, command: string): Refusal =>
    final(
      'not-movable',
      `${top} is in the middle of \`git ${command}\`, which cannot move: finish it, or run \`git ${command} --abort\`.`,
    ),
  unmerged: (top: string, names: string): Refusal =>
    final('not-movable', `${top} has conflicts in ${names}, which cannot move: resolve them and run \`git add\`.`),
  cloneIsBehind: (clone: string): Refusal =>
    final(
      'clone-behind',
      `The conversation's repository is a shallow or partial clone, and lacks history that the target's ${clone} ` +
        'lacks too: run `git fetch` there, or name a folder that does not exist yet.',
    ),

  relativeFolder: (folder: string): Refusal =>
    final('bad-folder', `${folder} cannot be found on the target: begin the folder with / or ~/.`),
  notAFolder: (path: string): Refusal => final('bad-folder', `${path} on the target is a file: name a folder.`),
  reservedFolder: (path: string): Refusal =>
    final('bad-folder', `${path} on the target is in a folder of belay's, git's or another tool's: name another.`),
  otherRepository: (top: string, name: string): Refusal =>
    final(
      'bad-folder',
      `${top} on the target is not a clone of ${name}: name a clone, or a folder that does not exist yet.`,
    ),
  notWritable: (path: string, cause: string): Refusal =>
    final('bad-folder', `${path} cannot be made on the target (${cause}): name a folder that you can write.`),
  noRoom: (path: string, needed: number, free: number): Refusal =>
    final(
      'no-room',
      `${path} on the target needs about ${formatMib(needed)}, and its disk has ${formatMib(free)} free: make room, ` +
        'or name a folder on another disk.',
    ),
  sameButForCase: (names: string): Refusal =>
    final('not-movable', `The target's disk cannot tell ${names} apart: rename one of them, and move again.`),
  damaged: (cause: string): Refusal =>
    final('bad-pack', `The workspace did not arrive whole and sound (${cause}), so it was refused: move again.`),
};
