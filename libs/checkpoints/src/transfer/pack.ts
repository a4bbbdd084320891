// Writes a workspace's commits and uncommitted work to one git pack, leaving out what the target has or was sent ahead.
import type { Git } from '../git/git.ts';
import { type Base, packVersions } from './base.ts';
import type { Source } from './describe.ts';
import { listCommits, type PackTarget, packObjects, walk } from './pack-commits.ts';
import type { LandingPlan, PackContents, PackedCommits, PackManifest, WorkspaceDescription } from './schemas.ts';
import { fromLines, type ScratchRepo, toLines } from './scratch-repo.ts';

interface PackOptions {
  readonly source: Source;
  readonly workspace: WorkspaceDescription;
  readonly plan: LandingPlan;
  readonly base: Base | undefined;
  readonly scratch: ScratchRepo;
  readonly file: string;
  readonly ahead: PackedCommits | undefined;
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
  const traits = workspace.repository;
  const target = { scratch, plan, traits, file };
  // A pack of commits ends where the clone was shallow, so it cannot be checked once that has changed.
  const ahead = traits?.head && `${options.ahead?.shallow}` === `${traits.shallow}` ? options.ahead : undefined;
  const bytes = await packObjects(target, listObjects(target, traits?.head, ahead, contents, blob));
  return { bytes, aheadBytes: ahead?.bytes, workspace, contents: blob };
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

async function* listObjects(
  target: PackTarget,
  head: string | undefined,
  ahead: PackedCommits | undefined,
  { staged, files, start, applied, refs }: PackContents,
  blob: string,
): AsyncGenerator<Buffer> {
  const { has, lacksFiles } = target.plan;
  yield toLines([blob]);
  if (head) yield* listCommits(target, [head, ...refs.map(([, hash]) => hash)], ahead ? [...has, ahead.head] : has);
  // A partial clone may have HEAD without its files.
  const known = head && !lacksFiles ? [`^${head}^{tree}`] : [];
  yield* walk(target, '--objects', [staged, files, start.tree, applied.tree, ...known]);
}
