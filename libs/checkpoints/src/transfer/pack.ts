// Writes a workspace's commits and uncommitted work to one git pack, leaving out what the target has.
import { rename, rm, stat, writeFile } from 'node:fs/promises';
import { codeOf } from '@belay/home';
import type { Git } from '../git/git.ts';
import { type Base, packVersions } from './base.ts';
import type { Source } from './describe.ts';
import { transferRefusals } from './refusals.ts';
import { readShallow, selectKnown } from './repository.ts';
import type { LandingPlan, PackContents, PackManifest, WorkspaceDescription } from './schemas.ts';
import { fromLines, type ScratchRepo, toLines } from './scratch-repo.ts';

interface PackOptions {
  readonly source: Source;
  readonly workspace: WorkspaceDescription;
  readonly plan: LandingPlan;
  readonly base: Base | undefined;
  readonly scratch: ScratchRepo;
  readonly file: string;
}

export async function writePack(options: PackOptions): Promise<PackManifest> {
  const { source, workspace, plan, base, scratch, file } = options;
  const contents: PackContents = {
    ...(await writeTrees(options)),
    start: await packVersions(scratch, base?.start, base?.repo),
    applied: await packVersions(scratch, base?.applied, base?.repo),
    ...source.survey.marks,
    ...(await readRefs(source.git, workspace, plan)),
  };
  const blob = await scratch.git.run(['hash-object', '-w', '--stdin'], Buffer.from(JSON.stringify(contents)));
  const partial = `${file}.partial`;
  try {
    const objects = listObjects(options, contents, blob);
    const pack = scratch.git.stream(['pack-objects', '--stdout', '--delta-base-offset', '-q'], objects);
    await writeFile(partial, pack, { mode: 0o600 });
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true });
    const isBehind = codeOf(error) === 'git-failed' && workspace.repository?.isPartial && plan.clone;
    throw isBehind ? transferRefusals.cloneIsBehind(isBehind) : error;
  }
  return { bytes: (await stat(file)).size, workspace, contents: blob };
}

async function writeTrees({ source, plan, scratch }: PackOptions): Promise<Pick<PackContents, 'staged' | 'files'>> {
  const { head, staged: changes, written, deleted } = source.survey;
  await scratch.fillIndex(
    head,
    changes.map(({ name, to }) => [name, to]),
  );
  const staged = await scratch.writeTree();
  await scratch.git.run(['update-index', '--force-remove', '-z', '--stdin'], deleted);
  const fileMode = (await source.git.tryRun(['config', '--bool', 'core.fileMode'])) ?? 'true';
  if (plan.needsLf) scratch.setAttributes('-ident -working-tree-encoding');
  await scratch.git
    .with({ config: [`core.fileMode=${fileMode}`, `core.autocrlf=${plan.needsLf ? 'input' : 'false'}`] })
    .run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], written);
  return { staged, files: await scratch.writeTree() };
}

/** A clone keeps its own refs. A new repository gets the tags and remote branches in the history that it is given. */
async function readRefs(
  git: Git,
  { repository }: WorkspaceDescription,
  plan: LandingPlan,
): Promise<Pick<PackContents, 'refs' | 'upstream'>> {
  const { head, branch, remotes = [] } = repository ?? {};
  if (!head) return { refs: [] };
  const read = (key: string): Promise<string | undefined> => git.tryRun(['config', '--get', `branch.${branch}.${key}`]);
  const [remote, merge] = branch ? [await read('remote'), await read('merge')] : [];
  const isKept = remote && merge && remotes.some(({ name }) => name === remote);
  const upstream = isKept ? { remote, branch: merge.replace(/^refs\/heads\//, '') } : undefined;
  if (plan.clone) return { refs: [], upstream };
  const patterns = ['refs/tags', ...remotes.map(({ name }) => `refs/remotes/${name}`)];
  const format = '--format=%(if)%(symref)%(then)%(else)%(refname) %(objectname)%(end)';
  const rows = fromLines(await git.run(['for-each-ref', format, `--merged=${head}`, ...patterns]));
  const refs = new Map(rows.map((row) => [row.slice(0, row.lastIndexOf(' ')), row.slice(row.lastIndexOf(' ') + 1)]));
  // If the upstream has gone ahead, the last commit that the two share still shows which commits are unpushed.
  const tracking = upstream && `refs/remotes/${upstream.remote}/${upstream.branch}`;
  const shared = tracking && (await git.tryRun(['merge-base', head, tracking]));
  if (shared) refs.set(tracking, shared);
  return { refs: [...refs], upstream };
}

/** Yields the input of `git pack-objects`, in which `-COMMIT` lets it send only how a file differs from that one's. */
async function* listObjects(
  { source, workspace: { repository }, plan, scratch }: PackOptions,
  { staged, files, start, applied, refs }: PackContents,
  blob: string,
): AsyncGenerator<Buffer> {
  const { git } = scratch;
  const head = repository?.head;
  const has = await selectKnown(git, plan.has);
  // Only a partial clone may be left to fetch what the source never had.
  const missing = repository?.isPartial && (!plan.clone || plan.isPartial) ? '--missing=allow-any' : '--missing=error';
  const walk = (flags: readonly string[], revisions: readonly string[]): AsyncGenerator<Buffer> =>
    git.stream(['rev-list', ...flags, '--stdin'], toLines(revisions));
  yield toLines([blob]);
  if (head) {
    const excluded = has.map((commit) => `^${commit}`);
    const tips = [head, ...refs.map(([, hash]) => hash)];
    // A shallow clone does not have the parents of its oldest commits, so the walk must not count those as known.
    scratch.setShallow([...readShallow(source.repository), ...(await selectKnown(git, plan.shallow))]);
    yield* walk([plan.isPartial ? '--objects' : '--objects-edge', missing], [...tips, ...excluded]);
    if (has.includes(head) && !plan.isPartial) yield toLines([`-${head}`]);
  }
  // A partial clone may have HEAD without its files.
  const known = head && !plan.lacksFiles ? [`^${head}^{tree}`] : [];
  yield* walk(['--objects', missing], [staged, files, start.tree, applied.tree, ...known]);
}
