// The real builds of earlier releases, made once from their commits and kept in `.cache/releases`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../repo-root.ts';

/** The last commit of each release. */
const COMMITS = { '0.1.0': 'f69e1502', '0.1.1': '1ddc57d3' } as const;
export type Release = keyof typeof COMMITS;
export const RELEASES = Object.keys(COMMITS) as Release[];

const folderOf = (release: string): string => join(ROOT, '.cache', 'releases', release);

export const bundleOf = (release: Release): string => join(folderOf(release), 'dist', 'belay.js');

/** vitest's global setup. It needs the repository's history and the npm registry. */
export function setup(): void {
  for (const release of RELEASES) if (!existsSync(bundleOf(release))) build(release);
}

function build(release: Release): void {
  const source = mkdtempSync(join(tmpdir(), 'belay-release-'));
  const run = (program: string, ...args: string[]): unknown =>
    execFileSync(program, args, { cwd: source, stdio: ['ignore', 'inherit', 'inherit'] });
  try {
    run('git', '-C', ROOT, 'archive', '--output', join(source, 'source.tar'), COMMITS[release]);
    run('tar', '-xf', 'source.tar');
    run('npm', 'ci', '--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', source);
    // The folder gets its name last, so that an interrupted build is made again.
    const partial = `${folderOf(release)}.partial`;
    mkdirSync(partial, { recursive: true });
    run(process.execPath, 'tools/build.ts', join(partial, 'dist'));
    cpSync(join(source, 'package.json'), join(partial, 'package.json'));
    renameSync(partial, folderOf(release));
  } finally {
    rmSync(source, { recursive: true, force: true });
  }
}
