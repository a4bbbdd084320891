// Finds Claude Code's settings files for a workspace, without reading them.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { findSetupPath, type SetupPath, type SetupPlace, type SetupRoots } from '@belay/setup';
import { realPath, tryLstat } from '@belay/workspace';
import type { Anchors } from './path-rules.ts';

const SHARED = '.claude/settings.json';
const LOCAL = '.claude/settings.local.json';

export interface SettingsFile extends SetupPath {
  readonly anchors: Anchors;
  /** The folder that a hook gets as CLAUDE_PROJECT_DIR. */
  readonly project: string;
}

/**
 * The administrator's files come first, then the user's. A worktree also has its main checkout's local file, which git
 * does not carry.
 */
export function findSettingsFiles(roots: SetupRoots): SettingsFile[] {
  const { workspace, userHome: home, project, main, user } = roots;
  const withMain = (at: number): string[] => [project[at], main[at]].flatMap((place) => place?.folder ?? []);
  const find = (place: SetupPlace | undefined, name: string): SetupPath[] =>
    [place && findSetupPath(place, name)].filter((file) => file !== undefined);
  const own = [...findManaged(roots), ...find(user.claude, 'settings.json')].map((file) => ({
    ...file,
    project: workspace,
    anchors: { home, current: withMain(0), source: [file.place.folder] },
  }));
  const shared = project.flatMap((place, at) => {
    const folders = [...new Set([...withMain(0), ...withMain(at)])];
    const anchors = { home, current: folders, source: folders };
    const files = [...find(place, SHARED), ...find(place, LOCAL), ...find(main[at], LOCAL)];
    return files.map((file) => ({ ...file, project: place.folder, anchors }));
  });
  // When the workspace is the home folder, its `.claude` is the user's own.
  return [...own, ...shared.filter(({ path }) => !own.some((file) => realPath(file.path) === realPath(path)))];
}

function findManaged({ managed: place }: SetupRoots): SetupPath[] {
  const folder = join(place.folder, 'managed-settings.d');
  const parts = tryLstat(folder)?.isDirectory()
    ? readdirSync(folder).filter((name) => /^[^.].*\.json$/.test(name))
    : [];
  const paths = [join(place.folder, 'managed-settings.json'), ...parts.sort().map((name) => join(folder, name))];
  return paths.filter((path) => tryLstat(path)).map((path) => ({ path, place }));
}
