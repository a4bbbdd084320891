// Finds every skill and custom command, and settles which of them gets each name.
import { basename, dirname, relative } from 'node:path';
import { contains, isTooWide, realPath } from '@belay/workspace';
import { findInToolFolders, findSetupPath, isMarkdown, listSetupFiles, type SetupPath, tryStat } from '../find.ts';
import { listSubfolders } from '../instructions/locations.ts';
import { judgeTogether, staysInPlace } from '../read.ts';
import type { SetupItem } from '../report.ts';
import { formatSetupPath, type SetupRoots } from '../roots.ts';
import { type PromptFile, readSavedPrompt, type SavedPrompt } from './saved-prompt.ts';

export interface Catalogue {
  readonly prompts: readonly SavedPrompt[];
  /** The real folders outside the workspace that hold the skills' files. */
  readonly folders: readonly string[];
  readonly report: readonly SetupItem[];
}

const SKILL_TOOLS = ['belay', 'agents', 'claude', 'codex'] as const;
const isSkillFile = (name: string): boolean => name.toLowerCase() === 'skill.md';
const SKILLS_FOLDER = /\/\.(belay|agents|claude|codex)\/skills(\/|$)/i;

/** A skill beats a command of the same name. The user's own beats a project's, which so cannot take over a name. */
export async function loadCatalogue(roots: SetupRoots): Promise<Catalogue> {
  const prompts = new Map<string, SavedPrompt>();
  const report: SetupItem[] = [];
  const skillFolders = findInToolFolders(roots, SKILL_TOOLS, 'skills');
  const files = [...skillFolders.flatMap((folder) => listSkills(folder, report)), ...listCommands(roots, report)];
  const taken = new Set<string>();
  const judged = judgeTogether(roots, files);
  for (const file of files.sort((one, other) => rank(one) - rank(other))) {
    const { prompt, why } = await readSavedPrompt(file, judged);
    // Installers link one skill into each tool's folder.
    const real = realPath(file.path);
    if (prompt && file.kind === 'skill' && taken.has(real)) continue;
    const item = { kind: file.kind, name: prompt?.name ?? file.name, path: file.path };
    const winner = prompt && prompts.get(prompt.name.toLowerCase());
    if (!prompt || winner) {
      const clash = winner && `${formatSetupPath(winner.path, roots)} has the same name`;
      report.push({ ...item, state: 'not loaded', why: clash ?? why });
      continue;
    }
    taken.add(real);
    prompts.set(prompt.name.toLowerCase(), prompt);
    report.push({ ...item, state: 'on demand', why });
  }
  const all = [...prompts.values()];
  return { prompts: all, folders: listReadableFolders(all, skillFolders, roots), report };
}

/** The skills for the model in the subfolders that hold the files at these real paths. */
export async function loadSubfolderSkills(paths: readonly string[], roots: SetupRoots): Promise<SavedPrompt[]> {
  const places = new Map(paths.flatMap((path) => listSubfolders(roots, path)).map((place) => [place.folder, place]));
  const files = [...places.values()]
    .flatMap((place) => SKILL_TOOLS.flatMap((tool) => findSetupPath(place, `.${tool}/skills`) ?? []))
    .flatMap((folder) => listSkills(folder, []));
  const skills = new Map<string, SavedPrompt>();
  for (const file of files) {
    const { prompt } = await readSavedPrompt(file, roots);
    if (prompt?.isForModel) skills.set(prompt.folder, prompt);
  }
  return [...skills.values()];
}

/** `project:` or `user:` may come first, which reaches a command whose name a window has taken for its own. */
export function findSavedPrompt(prompts: readonly SavedPrompt[], typed: string): SavedPrompt | undefined {
  const wanted = typed.toLowerCase();
  const named = (name: string | undefined): boolean => name?.toLowerCase() === wanted;
  const aliased = prompts.filter(({ alias }) => named(alias));
  return (
    prompts.find(({ name }) => named(name)) ??
    prompts.find(({ name, scope }) => named(`${scope}:${name}`)) ??
    (aliased.length === 1 ? aliased[0] : undefined)
  );
}

const rank = ({ place }: SetupPath): number => (place.scope === 'user' ? 0 : 1);

function listSkills(folder: SetupPath, report: SetupItem[]): PromptFile[] {
  const files = listSetupFiles(folder, { isLeaf: (names) => names.some(isSkillFile) });
  const skills = files.filter(({ path }) => isSkillFile(basename(path)));
  const top = (path: string): string | undefined => relative(folder.path, path).split('/')[0];
  const used = new Set(skills.map(({ path }) => top(path)));
  for (const file of files) {
    const isStray = isMarkdown(file) ? !/^readme\.md$/i.test(basename(file.path)) : !tryStat(file.path);
    if (!isStray || used.has(top(file.path))) continue;
    used.add(top(file.path));
    report.push({ kind: 'skill', path: file.path, state: 'not loaded', why: 'a skill is a folder with a SKILL.md' });
  }
  return skills.map((file) => ({ ...file, kind: 'skill', name: basename(dirname(file.path)), dialect: 'claude' }));
}

function listCommands(roots: SetupRoots, report: SetupItem[]): PromptFile[] {
  const list = (folder: SetupPath, dialect: PromptFile['dialect'], prefix = ''): PromptFile[] =>
    listSetupFiles(folder).flatMap((file) => {
      const name = prefix + relative(folder.path, file.path).replace(/\.md$/i, '').replaceAll('/', ':');
      if (isMarkdown(file)) return { ...file, kind: 'command', name, dialect };
      const why = 'a command is a .md file';
      if (!basename(file.path).startsWith('.'))
        report.push({ kind: 'command', path: file.path, state: 'not loaded', why });
      return [];
    });
  const codex = findSetupPath(roots.user.codex, 'prompts');
  return [
    ...findInToolFolders(roots, ['belay', 'claude'], 'commands').flatMap((folder) => list(folder, 'claude')),
    ...(codex ? list(codex, 'codex', 'prompts:') : []),
  ];
}

/** Each is a mount in the sandbox, so one folder stands for all the skills in it where it can. */
function listReadableFolders(
  prompts: readonly SavedPrompt[],
  parents: readonly SetupPath[],
  roots: SetupRoots,
): string[] {
  const folders = prompts.flatMap(({ kind, path, folder }) => {
    const parent = kind === 'skill' && parents.find((each) => contains(each.path, path));
    if (!parent || contains(roots.workspace, folder)) return [];
    const shared = realPath(parent.path);
    const real = contains(shared, folder) ? shared : folder;
    // A repository's link must not open up anything but skills.
    const isSafe = parent.place.scope === 'user' || (SKILLS_FOLDER.test(real) && staysInPlace(real, parent, roots));
    return isSafe && !isTooWide(real, roots.userHome) ? real : [];
  });
  const distinct = [...new Set(folders)];
  return distinct.filter((folder) => !distinct.some((other) => folder.startsWith(`${other}/`)));
}
