// The secret values in a workspace's untracked `.env` files, which are redacted from what tools print (W3).
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TOOL_FOLDERS } from '../paths/kinds.ts';
import { isTracked } from '../paths/repository.ts';
import { walk } from '../paths/walk.ts';
import { secretValues } from './env-values.ts';
import { isEnvFile } from './secret-files.ts';

/** The search is for `apps/web/.env` and the like. It goes nearest first, and stops here. */
const MAX_DEPTH = 4;
const MAX_FOLDERS = 500;
const MAX_FILE_BYTES = 256 * 1024;

export class EnvSecrets {
  readonly #workspace: string;
  readonly #userHome: string;
  /** Each file, and how it looked when it was last read. */
  readonly #files = new Map<string, string>();
  /** A value stays here after its file has been changed or moved. */
  readonly #values = new Set<string>();

  constructor(workspace: string, userHome: string) {
    this.#workspace = workspace;
    this.#userHome = userHome;
  }

  /** Looks for files in the workspace's folders, down to `depth`. */
  search(depth: number = MAX_DEPTH): void {
    let folders = 0;
    const entries = walk(Buffer.from(this.#workspace), (name, entry) => {
      if (!entry.isDirectory()) return !isEnvFile(entry.name);
      const isPassed = entry.name === '.git' || TOOL_FOLDERS.includes(entry.name);
      return isPassed || name.split('/').length > depth || ++folders > MAX_FOLDERS;
    });
    for (const { path, isFolder } of entries) {
      const file = path.toString();
      if (!isFolder && !this.#files.has(file)) this.#files.set(file, '');
    }
  }

  /** Those of the files that have been found, and of any in the workspace's top folder. */
  values(): string[] {
    this.search(0);
    for (const [path, read] of this.#files) {
      const stamp = stampOf(path);
      if (stamp === read) continue;
      this.#files.set(path, stamp);
      // What is committed is no secret, and its values are likely to be in the source too.
      if (isTracked(path, { userHome: this.#userHome })) continue;
      for (const value of secretValues(textOf(path), textOf(join(dirname(path), '.env.example')))) {
        this.#values.add(value);
      }
    }
    return [...this.#values];
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs}`;
  } catch {
    return '';
  }
}

/** Empty for a pipe, as a password manager's `.env` is, and for a file that cannot be read. */
function textOf(path: string): string {
  try {
    const stats = statSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? new TextDecoder().decode(readFileSync(path)) : '';
  } catch {
    return '';
  }
}
