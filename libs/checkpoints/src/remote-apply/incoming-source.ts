// Fetches the changes that another machine offers, and presents them as the source of an apply.
import { basename, join } from 'node:path';
import type { Turn } from '@belay/agent';
import { findCheckoutRoot, foldCase, isInGitFolder } from '@belay/workspace';
import { decodeName, type FileName, isUnder } from '../files/file-name.ts';
import { formatNames } from '../format.ts';
import { Git, undefinedOnFailure } from '../git/git.ts';
import type { Recorder } from '../record/recorder.ts';
import type { ApplySource, Merge } from '../worktree/application.ts';
import { type AppliedLog, toLogged } from './applied-log.ts';
import type { Offer } from './offer.ts';
import { planIncoming } from './plan-incoming.ts';
import { checkOfferedFiles, fetchVersions } from './receive.ts';
import { remoteApplyRefusals } from './refusals.ts';
import { findSharedCommit, identifyFolder, sharesRemote } from './related.ts';

interface Wording {
  readonly machine: string;
  readonly undoCommand: string;
}

export async function receiveChanges(
  recorder: Recorder,
  turn: Turn,
  offer: Offer,
  log: AppliedLog,
  { machine, undoCommand }: Wording,
): Promise<ApplySource> {
  const { origin } = offer;
  const { workspace, signal } = turn;
  const git = Git.withUserConfig(workspace, turn.settings());
  const sharedCommit = await findSharedCommit(git, origin);
  if (!sharedCommit && origin.firstFolder !== identifyFolder(workspace) && !(await sharesRemote(git, origin))) {
    if (origin.commits.length === 0) throw remoteApplyRefusals.otherFolder(workspace);
    if (!findCheckoutRoot(workspace)) throw remoteApplyRefusals.noCheckout(workspace);
    throw remoteApplyRefusals.unrelated(workspace, machine);
  }
  const logged = log.read(origin.conversation);
  const given = new Set(logged.map(({ name }) => name));
  const offered = await offer.list([...given]);
  const files = offered.filter(({ isWithheld }) => !isWithheld);
  checkOfferedFiles(files);
  await recorder.queue.run(turn, signal, (context) =>
    fetchVersions(context, offer, files, ({ name }) => given.has(name)),
  );

  const label = `conversation ${origin.conversation.slice(0, 8)} on ${machine}`;
  const withheld = offered.flatMap(({ name, isWithheld }) => (isWithheld ? name : []));
  const byName = new Map(files.map((file) => [file.name, file]));
  return {
    label,
    place: `This changes the checkout on this device, and nothing on ${machine}.`,
    undoHint: `${undoCommand} takes that back.`,
    remarks: [
      ...(origin.isPartial ? ['Its earliest changes are missing, because their checkpoints have expired.'] : []),
      ...(withheld.length > 0
        ? [`Left on ${machine}, as ignored by git, too large or in a nested repository: ${formatNames(withheld)}.`]
        : []),
    ],
    withMerge: (work) =>
      recorder.queue.run(turn, signal, async (main) => {
        const now = await recorder.snapshot(main);
        const plan = await planIncoming(main, now, { origin, files, logged, sharedCommit, label });
        return work({ source: main, main, now, plan, hidden: now.ignored?.roots ?? [] });
      }),
    listUnreviewable: (merge, names) => listUnreviewable(git, merge, names),
    record: ({ plan }) =>
      log.add(
        origin.conversation,
        plan.applied.map((each) => toLogged(each, byName.get(each.name))),
      ),
  };
}

/** `git status` would not show a file that is ignored here, and a `HEAD` is enough to make a folder a repository. */
async function listUnreviewable(git: Git, { main, now }: Merge, names: readonly FileName[]): Promise<FileName[]> {
  // The prefix keeps a name that starts with a colon from being read as a pattern.
  const paths = names.map((name) => `./${name}`);
  const found = await undefinedOnFailure(git.records(['check-ignore', '-z', '--stdin'], Infinity, paths));
  const ignored = new Set([...(now.ignored?.roots ?? []), ...(found ?? []).map((path) => path.slice('./'.length))]);
  return names.filter((name) => {
    const path = join(main.workspace, decodeName(name));
    return isUnder(ignored, name) || foldCase(basename(path)) === 'head' || isInGitFolder(path);
  });
}
