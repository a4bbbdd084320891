// Makes the git repositories that commands are timed in.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ROOT } from './cache.ts';

const FILES_EACH = 20;

/** Generates source files, named src/FOLDER/FILE.ts with both numbered from 0. */
export async function makeRepository(workspace: string, files: number): Promise<void> {
  for (let folder = 0; folder < files / FILES_EACH; folder++) {
    mkdirSync(join(workspace, `src/${folder}`), { recursive: true });
    for (let file = 0; file < FILES_EACH; file++) {
      writeFileSync(
        join(workspace, `src/${folder}/${file}.ts`),
        `export const at = [${folder}, ${file}];\n`.repeat(30),
      );
    }
  }
  writeFileSync(join(workspace, '.gitignore'), 'node_modules\n*.log\n');
  // Git rereads a file every time if the index was written in the same second as the file.
  await setTimeout(1000);
  execFileSync('git', ['init', '--quiet'], { cwd: workspace });
  execFileSync('git', ['-c', 'core.bigFileThreshold=1', 'add', '.'], { cwd: workspace });
}

/** Copies belay's own repository as it was last committed, without its history or its installed packages. */
export function copyOwnRepository(workspace: string): void {
  execFileSync('git', ['clone', '--quiet', '--depth', '1', `file://${ROOT}`, workspace]);
}
