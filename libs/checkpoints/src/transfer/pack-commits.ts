// Writes a workspace's commits to a pack of their own, which can be sent while its files are still changing.
import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { codeOf } from '@belay/home';
import { transferRefusals } from './refusals.ts';
import { selectKnown, type Traits } from './repository.ts';
import type { LandingPlan, PackedCommits } from './schemas.ts';
import { type ScratchRepo, toLines } from './scratch-repo.ts';

export interface PackTarget {
  readonly scratch: ScratchRepo;
  readonly plan: LandingPlan;
  /** Of the source's repository, if it has one. */
  readonly traits: Pick<Traits, 'shallow' | 'isPartial'> | undefined;
  readonly file: string;
}

export async function packCommits(target: PackTarget, head: string): Promise<PackedCommits> {
  const bytes = await packObjects(target, listCommits(target, [head], target.plan.has));
  return { bytes, head, shallow: [...(target.traits?.shallow ?? [])] };
}

/** Returns the size of the file, which appears whole or not at all. */
export async function packObjects(target: PackTarget, objects: AsyncGenerator<Buffer>): Promise<number> {
  const { scratch, plan, traits, file } = target;
  const partial = `${file}.partial`;
  try {
    const pack = scratch.git.stream(['pack-objects', '--stdout', '--delta-base-offset', '-q'], objects);
    await writeFile(partial, pack, { mode: 0o600 });
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true });
    const isBehind = codeOf(error) === 'git-failed' && traits?.isPartial && plan.clone;
    throw isBehind ? transferRefusals.cloneIsBehind(isBehind) : error;
  }
  return (await stat(file)).size;
}

/** Yields the input of `git pack-objects`, in which `-COMMIT` lets it send only how a file differs from that one's. */
export async function* listCommits(
  target: PackTarget,
  tips: readonly string[],
  known: readonly string[],
): AsyncGenerator<Buffer> {
  const { scratch, plan, traits } = target;
  const has = await selectKnown(scratch.git, known);
  // A shallow clone does not have the parents of its oldest commits, so the walk must not count those as known.
  scratch.setShallow([...(traits?.shallow ?? []), ...(await selectKnown(scratch.git, plan.shallow))]);
  yield* walk(target, plan.isPartial ? '--objects' : '--objects-edge', [...tips, ...has.map((each) => `^${each}`)]);
  const [head = ''] = tips;
  if (has.includes(head) && !plan.isPartial) yield toLines([`-${head}`]);
}

export function walk(
  { scratch, plan, traits }: PackTarget,
  flag: string,
  revisions: readonly string[],
): AsyncGenerator<Buffer> {
  // Only a partial clone may be left to fetch what the source never had.
  const missing = traits?.isPartial && (!plan.clone || plan.isPartial) ? '--missing=allow-any' : '--missing=error';
  return scratch.git.stream(['rev-list', flag, missing, '--stdin'], toLines(revisions));
}
