// Tries belay against real Ollama, which is fetched from conda-forge on first use into .cache.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const VERSION = '0.24.0';

const prefix = join(import.meta.dirname, '..', '..', '..', '.cache', `ollama-${VERSION}`);
const program = process.env.OLLAMA ?? join(prefix, 'bin', 'ollama');

if (!process.env.OLLAMA && !existsSync(program)) {
  const from = ['--override-channels', '--channel', 'conda-forge', `ollama=${VERSION}=cpu*`];
  execFileSync('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, ...from], { stdio: 'inherit' });
}

const env = { ...process.env, OLLAMA: program };
const config = join(import.meta.dirname, 'vitest.config.ts');
process.exitCode = spawnSync('vitest', ['run', '--config', config], { env, stdio: 'inherit' }).status ?? 1;
