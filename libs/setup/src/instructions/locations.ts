// Where instruction files are. Each list has the most general file first, since a later one takes precedence.
import { dirname } from 'node:path';
import { contains, listAncestors, realPath } from '@belay/workspace';
import { findLocalPath, findSetupPath, isMarkdown, listSetupFiles, type SetupPath, tryStat } from '../find.ts';
import type { SetupPlace, SetupRoots } from '../roots.ts';

export interface InstructionPath extends SetupPath {
  /** For a file in `.claude/rules`, the folder that its `paths` are relative to. */
  readonly ruleBase?: string;
  /** The model has touched a file that the rule's `paths` match. */
  readonly hasMatched?: boolean;
  /** Why it is not to be read, if so. */
  readonly why?: string;
}

/** The files that apply from the start: the machine's, the user's own, and those at or above the workspace. */
export function findStandingInstructions(roots: SetupRoots): InstructionPath[] {
  const { codex, agents, claude, belay } = roots.user;
  const top = roots.project.at(-1)?.folder ?? roots.workspace;
  return [
    ...findAll(roots, roots.managed, 'CLAUDE.md'),
    ...[codex, agents].flatMap((place) => findAgentsFile(roots, place)),
    ...findAll(roots, claude, 'CLAUDE.md'),
    ...findRules(findSetupPath(claude, 'rules'), top),
    ...findAgentsFile(roots, belay),
    ...findAll(roots, belay, 'CLAUDE.md'),
    ...[...roots.project, ...roots.above].reverse().flatMap((place) => findInFolder(roots, place)),
  ];
}

/** The files in the folders between the workspace and this real path. */
export const findSubfolderInstructions = (roots: SetupRoots, file: string): InstructionPath[] =>
  listSubfolders(roots, file).flatMap((place) => findInFolder(roots, place));

/** The folders between the workspace and this real path, outermost first, apart from those of installed packages. */
export function listSubfolders(roots: SetupRoots, file: string): SetupPlace[] {
  const { workspace, project } = roots;
  const boundary = project[0]?.boundary ?? workspace;
  return listAncestors(dirname(file))
    .filter((folder) => folder !== workspace && contains(workspace, folder))
    .reverse()
    .filter((folder) => !/\/(node_modules|site-packages|\.git)(\/|$)/.test(folder.slice(workspace.length)))
    .map((folder) => ({ folder, scope: 'project', boundary }));
}

function findInFolder(roots: SetupRoots, place: SetupPlace): InstructionPath[] {
  // The home folder's `.claude` is the user's own, and not a project's.
  const claude = (name: string): SetupPath[] =>
    place.folder === realPath(roots.userHome) ? [] : findAll(roots, place, `.claude/${name}`);
  return [
    ...findAgentsFile(roots, place),
    ...findAll(roots, place, 'CLAUDE.md'),
    ...claude('CLAUDE.md'),
    ...findRules(claude('rules')[0], place.folder),
    ...findAll(roots, place, 'CLAUDE.local.md'),
  ];
}

function findAgentsFile(roots: SetupRoots, place: SetupPlace): InstructionPath[] {
  const [override] = findAll(roots, place, 'AGENTS.override.md');
  const usual = findAll(roots, place, 'AGENTS.md');
  if (!override || !tryStat(override.path)?.size) return usual;
  return [...usual.map((file) => ({ ...file, why: 'AGENTS.override.md takes its place' })), override];
}

/** In a worktree, a file that only the main checkout has is one that git ignores or does not track yet. */
const findAll = (roots: SetupRoots, place: SetupPlace, ...names: string[]): SetupPath[] =>
  names.flatMap((name) => findLocalPath(roots, place, name) ?? []);

const findRules = (folder: SetupPath | undefined, ruleBase: string): InstructionPath[] =>
  (folder ? listSetupFiles(folder) : []).filter(isMarkdown).map((file) => ({ ...file, ruleBase }));
