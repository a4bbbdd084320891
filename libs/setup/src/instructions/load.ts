// Loads the instructions that apply from the start, and those that apply once the model touches a file.
import { join, relative } from 'node:path';
import type { Environment } from '@belay/home';
import { contains, listPaths } from '@belay/workspace';
import { judgeTogether } from '../read.ts';
import type { SetupRoots } from '../roots.ts';
import { InstructionSet, type PathRule } from './instruction-set.ts';
import { findStandingInstructions, findSubfolderInstructions } from './locations.ts';

/** These keep a repository's pattern from taking minutes to match. */
const MAX_EXPANSIONS = 200;
const MAX_STARS_IN_NAME = 4;
/** Captures the subfolder that an instruction file belongs to. */
const IN_SUBFOLDER = /^(.*?\/)(?:\.claude\/(?:claude\.md|rules\/)|agents(?:\.override)?\.md|claude(?:\.local)?\.md)$/i;
const NESTED_TOOL_FOLDER = /.\/\.(?:claude|agents|belay|codex)\/(skill|command|agent)s\/$/i;
const FOR_MODEL_ONLY = 'for the model, once it uses a file in that subfolder';
const SEARCH_MS = 3000;

export function loadInstructions(roots: SetupRoots): Promise<InstructionSet> {
  const files = findStandingInstructions(roots);
  return new InstructionSet(judgeTogether(roots, files)).add(files);
}

/** What applies to the files at these real paths, besides `standing`. */
export async function loadInstructionsFor(
  paths: readonly string[],
  standing: InstructionSet,
  roots: SetupRoots,
): Promise<InstructionSet> {
  const set = new InstructionSet(roots, standing);
  await set.add(paths.flatMap((path) => findSubfolderInstructions(roots, path)));
  const rules = [...standing.pathRules, ...set.pathRules];
  if (rules.length === 0) return set;
  const { braceExpand, minimatch } = await import('minimatch');
  const options = { dot: true, nocase: true, nocomment: true, nonegate: true, noext: true, nobrace: true };
  const matches = (name: string, written: string): boolean =>
    braceExpand(written.replace(/^!?(\.?\/)?/, '').replace(/\/$/, ''), { braceExpandMax: MAX_EXPANSIONS })
      .filter((pattern) => pattern.split('/').every((part) => part.split(/\*+/).length <= MAX_STARS_IN_NAME + 1))
      .flatMap((pattern) => [pattern, `${pattern}/**`, ...(written.includes('/') ? [] : [`**/${pattern}`])])
      .some((pattern) => minimatch(name, pattern, options));
  // As in a .gitignore, the last pattern that matches decides, and one that starts with ! excludes.
  const applies = ({ base, patterns }: PathRule): boolean =>
    paths
      .filter((path) => contains(base, path))
      .some((path) => patterns.findLast((each) => matches(relative(base, path), each))?.startsWith('!') === false);
  return set.add(rules.filter(applies).map(({ file }) => ({ ...file, hasMatched: true })));
}

/** The instructions of every subfolder that git does not ignore. It searches the workspace, so it is for reports only. */
export async function loadAllSubfolders(
  standing: InstructionSet,
  roots: SetupRoots,
  settings: Environment,
): Promise<InstructionSet> {
  const paths = await listPaths(roots.workspace, settings, AbortSignal.timeout(SEARCH_MS)).catch(() => []);
  const folders = new Set(paths.flatMap((path) => IN_SUBFOLDER.exec(path)?.[1] ?? []));
  folders.delete('.claude/');
  const files = [...folders].sort().map((folder) => join(roots.workspace, folder, 'AGENTS.md'));
  const set = await new InstructionSet(roots, standing).add(
    files.flatMap((file) => findSubfolderInstructions(roots, file)),
  );
  for (const path of paths) {
    const kind = NESTED_TOOL_FOLDER.exec(path)?.[1]?.toLowerCase().replace('agent', 'sub-agent');
    const why = 'it is in a subfolder; open belay there to use it';
    const item = { kind: kind ?? '', path: join(roots.workspace, path) };
    if (kind === 'skill') set.report.push({ ...item, state: 'on demand', why: FOR_MODEL_ONLY });
    else if (kind) set.report.push({ ...item, state: 'not loaded', why });
  }
  return set;
}
