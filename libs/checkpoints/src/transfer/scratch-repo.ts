// A temporary git folder in which a pack is built or checked. It can read a repository's objects but never changes
// them, and it has none of the user's configuration.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@belay/home';
import { trustedPath } from '@belay/workspace';
import type { Version } from '../files/change.ts';
import type { FileName } from '../files/file-name.ts';
import { Git } from '../git/git.ts';
import type { RepositoryDescription } from './schemas.ts';

/** These keep git's memory from growing with the history. */
const CONFIG = `[core]
bare = false
bigFileThreshold = 16m
packedGitWindowSize = 8m
packedGitLimit = 64m
deltaBaseCacheLimit = 32m
looseCompression = 1
[pack]
threads = 2
windowMemory = 32m
deltaCacheSize = 32m
`;

interface ScratchOptions {
  readonly root: string;
  readonly workTree: string;
  readonly settings: Environment;
  readonly format?: RepositoryDescription['format'];
  /** The git folder whose objects it can read. */
  readonly borrows?: string;
  readonly signal?: AbortSignal;
}

export type TreeEntry = readonly [FileName, Version | undefined];

export class ScratchRepo {
  readonly root: string;
  readonly git: Git;
  readonly #nothing: string;

  constructor({ root, workTree, settings, format = 'sha1', borrows, signal }: ScratchOptions) {
    this.root = root;
    this.#nothing = '0'.repeat(format === 'sha1' ? 40 : 64);
    this.remove();
    for (const folder of ['objects/pack', 'refs', 'info'])
      mkdirSync(join(root, folder), { recursive: true, mode: 0o700 });
    const extension =
      format === 'sha1' ? '' : `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${format}`;
    writeFileSync(join(root, 'config'), CONFIG + extension);
    writeFileSync(join(root, 'HEAD'), 'ref: refs/heads/none\n');
    this.setAttributes('-text -eol -ident -working-tree-encoding');
    const env = {
      PATH: trustedPath(settings, workTree),
      GIT_DIR: root,
      GIT_WORK_TREE: workTree,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_ALTERNATE_OBJECT_DIRECTORIES: borrows && JSON.stringify(join(borrows, 'objects')),
    };
    this.git = new Git({ cwd: workTree, env, signal });
  }

  /** These override every .gitattributes file. At first they keep git from converting a file's bytes. */
  setAttributes(attributes: string): void {
    writeFileSync(join(this.root, 'info', 'attributes'), `* -filter ${attributes}\n`);
  }

  setShallow(commits: readonly string[]): void {
    writeShallow(this.root, commits);
  }

  /** Makes the index `tree`, or empty, with these entries replaced. One with no version is removed. */
  async fillIndex(tree: string | undefined, entries: readonly TreeEntry[]): Promise<void> {
    await this.git.run(['read-tree', tree ?? '--empty']);
    const records = entries.map(([name, each]) => `${each?.mode ?? 0} ${each?.hash ?? this.#nothing}\t${name}`);
    await this.git.run(['update-index', '-z', '--index-info'], records);
  }

  /** A partial clone lacks the files that it has never checked out. */
  writeTree(): Promise<string> {
    return this.git.run(['write-tree', '--missing-ok']);
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

export const toLines = (lines: readonly string[]): Buffer => Buffer.from(lines.map((line) => `${line}\n`).join(''));

export const fromLines = (text: string | undefined): string[] => text?.split('\n').filter(Boolean) ?? [];

export function writeShallow(gitFolder: string, commits: readonly string[]): void {
  if (commits.length > 0) writeFileSync(join(gitFolder, 'shallow'), toLines(commits));
}
