// Copies the ignored files that `.worktreeinclude` names into a new worktree. The file has the syntax of `.gitignore`.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { TOOL_FOLDERS } from '@belay/workspace';
import { encodeName, type FileName, isUnder } from '../files/file-name.ts';
import { formatNames } from '../format.ts';
import type { Repository } from './check-out.ts';
import { mirrorFiles } from './copy-files.ts';

const INCLUDE_FILE = '.worktreeinclude';

/** Reads the file in each of these folders of the checkout. Returns warnings about what it names and is not copied. */
export async function copyIncluded(
  repository: Repository,
  folders: readonly string[],
  isWanted: (name: FileName) => boolean = () => true,
): Promise<string[]> {
  const names = new Set<FileName>();
  for (const folder of folders) for (const name of await listIncluded(repository, folder)) names.add(name);
  const withheld = await repository.selectForbidden([...names]);
  const {
    files = [],
    forbidden,
    nested,
  } = Object.groupBy(names, (name) => {
    if (name.endsWith('/')) return 'nested';
    return withheld.has(name) ? 'forbidden' : 'files';
  });
  await mirrorFiles(repository, files.filter(isWanted));
  return [
    forbidden && `The policy forbids ${formatNames(forbidden)}, so ${INCLUDE_FILE} did not copy that.`,
    nested && `${INCLUDE_FILE} does not copy git repositories: ${formatNames(nested)}.`,
  ].filter((sentence) => sentence !== undefined);
}

async function listIncluded({ from, source }: Repository, folder: string): Promise<FileName[]> {
  const patterns = readPatterns(join(from, folder, INCLUDE_FILE));
  if (patterns.length === 0) return [];
  const list = ['--literal-pathspecs', 'ls-files', '-z', '--others', '--ignored'];
  const excludes = patterns.map((pattern) => `--exclude=${toTopPattern(pattern, folder)}`);
  const matched = await source.records([...list, ...excludes, '--', folder || '.']);
  const listed = await source.records([...list, '--exclude-standard', '--directory']);
  // Git also lists a folder that has only ignored files, so everything under these names is ignored.
  const ignored = new Set(listed.map((name) => name.replace(/\/$/, '')));
  // A pattern such as `.env` also matches the files of installed packages, which are not what the user means.
  const unnamed = TOOL_FOLDERS.filter((tool) => !patterns.some((pattern) => pattern.includes(tool))).map(encodeName);
  const isInstalled = (name: FileName): boolean => name.split('/').some((part) => unnamed.includes(part));
  return matched.filter((name) => isUnder(ignored, name.replace(/\/$/, '')) && !isInstalled(name));
}

function readPatterns(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return [];
  const bytes = readFileSync(path);
  // Windows PowerShell writes UTF-16. The decoder drops a byte order mark.
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  const lines = new TextDecoder(encoding).decode(bytes).split(/\r\n?|\n/);
  return lines
    .map((line) => line.trimStart().replace(/(?<!\\)\s+$/, ''))
    .filter((line) => line !== '' && !line.startsWith('#'))
    .map((line) => line.replace(/^(!?)\.\//, '$1/'));
}

/** Git reads a pattern on its command line as relative to the top of the checkout. */
function toTopPattern(pattern: string, folder: string): string {
  if (folder === '') return pattern;
  const [, negation = '', rest = ''] = /^(!?)(.*)$/s.exec(pattern) ?? [];
  const isAnchored = rest.slice(0, -1).includes('/');
  return `${negation}/${folder.replace(/[\\*?[]/g, '\\$&')}/${isAnchored ? rest.replace(/^\//, '') : `**/${rest}`}`;
}
