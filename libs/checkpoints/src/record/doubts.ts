// An outside agent's steps have whatever changed while it worked. This finds the changes that may be the user's (W2).
import { relative, resolve } from 'node:path';
import type { ReportedEdit, ReportedWork } from '@belay/agent';
import { realPath } from '@belay/workspace';
import { asFile, blobHash, type Change, groupHistories } from '../files/change.ts';
import { encodeName, type FileName, listParents } from '../files/file-name.ts';
import type { Catalogue } from '../store/catalogue.ts';
import type { Checkpoint } from '../store/checkpoint.ts';
import type { WorkspaceContext } from '../store/workspace-queue.ts';
import { isPending, listChanges } from './step.ts';

interface Doubts {
  /** No call of the agent can have changed these, so an undo leaves them. */
  readonly unreported: ReadonlySet<FileName>;
  /** The agent's edits do not account for all that changed in these files, so an undo warns of them. */
  readonly unsure: ReadonlySet<FileName>;
  mayHaveChanged(name: FileName): boolean;
}

/** Marks the steps of a turn that has ended. */
export async function markDoubts(
  context: WorkspaceContext,
  catalogue: Catalogue,
  checkpoint: Checkpoint,
  work: ReportedWork,
): Promise<void> {
  const rows = catalogue.listSteps(checkpoint);
  const changes = listChanges(rows.map(({ step }) => step));
  const { unreported, unsure, mayHaveChanged } = await findDoubts(context, changes, work);
  for (const { id, step } of rows) {
    if (isPending(step)) continue;
    const among = (names: ReadonlySet<FileName>): FileName[] =>
      step.changes.flatMap(({ name }) => (names.has(name) ? name : []));
    const unattributed = step.unattributed?.filter(mayHaveChanged);
    catalogue.replaceStep(id, { ...step, unattributed, unreported: among(unreported), unsure: among(unsure) });
  }
}

async function findDoubts(context: WorkspaceContext, changes: readonly Change[], work: ReportedWork): Promise<Doubts> {
  const { workspace } = context;
  const toName = (path: string): FileName =>
    encodeName(relative(realPath(workspace), realPath(resolve(workspace, path))));
  const named = new Set([...work.paths].map(toName));
  const folders = new Set([...named].flatMap(listParents));
  const edits = Map.groupBy([...work.edits.values()].flat(), ({ path }) => toName(path));
  const mayHaveChanged = (name: FileName): boolean =>
    work.hasRunCommand || folders.has(name) || [name, ...listParents(name)].some((each) => named.has(each));
  const [unreported, unsure] = [new Set<FileName>(), new Set<FileName>()];
  for (const [name, history] of groupHistories(changes)) {
    const whole = { name, from: history[0]?.from, to: history.at(-1)?.to };
    if (!mayHaveChanged(name)) unreported.add(name);
    // Bringing back a deleted file loses nothing.
    else if (asFile(whole.to) && !(await isMadeBy(context, whole, edits.get(name)))) unsure.add(name);
  }
  return { unreported, unsure, mayHaveChanged };
}

async function isMadeBy(
  { repo }: WorkspaceContext,
  { from, to }: Change,
  edits: readonly ReportedEdit[] | undefined,
): Promise<boolean> {
  const [before, after] = [blobHash(from), blobHash(to)];
  if (!edits || !after || (from && !before)) return false;
  let text = before ? normalise(await repo.readBlob(before)) : '';
  for (const { oldText = '', newText } of edits) {
    // An agent that replaces a whole file may have copied the user's latest edits into it.
    if (oldText === '' ? text !== '' : !text.includes(normalise(oldText))) return false;
    text = text.replace(normalise(oldText), () => normalise(newText));
  }
  return text.trimEnd() === normalise(await repo.readBlob(after)).trimEnd();
}

/** Agents report CRLF as LF, and Claude reports each tab of an indent as two spaces. */
const normalise = (text: string | Buffer): string =>
  String(text)
    .replaceAll('\r\n', '\n')
    .replace(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
