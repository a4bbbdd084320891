// Finds Docker Compose 2 or later. Debian 12 has only version 1, which refuses the option `systempaths=unconfined`.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../repo-root.ts';
import { runForWords, succeeds } from './commands.ts';

export async function findCompose(): Promise<string[]> {
  if (await succeeds(['docker', 'compose', 'version'])) return ['docker', 'compose'];
  const prefix = join(ROOT, '.cache', 'compose');
  const program = join(prefix, 'bin', 'docker-compose');
  if (existsSync(program)) return [program];
  await runForWords(['sh', 'tools/conda-install.sh', prefix, 'docker-compose=2']).catch((cause) => {
    throw new Error('There is no `docker compose`: install it, or install micromamba to have it fetched.', { cause });
  });
  return [program];
}
