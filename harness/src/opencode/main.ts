// `nx run harness:opencode`: tests the plugin inside real OpenCode. OpenCode is not in the lockfile, and is installed
// into .cache on first use.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../repo-root.ts';

const VERSION = '1.19.5';

const cache = join(ROOT, '.cache', 'opencode');
const manifest = join(cache, 'node_modules', 'opencode-ai', 'package.json');

if (!existsSync(manifest) || JSON.parse(readFileSync(manifest, 'utf8')).version !== VERSION) {
  mkdirSync(cache, { recursive: true });
  writeFileSync(join(cache, 'package.json'), '{ "private": true }\n');
  const install = ['install', '--prefix', cache, '--no-audit', '--no-fund', `opencode-ai@${VERSION}`];
  execFileSync('npm', install, { cwd: cache, stdio: 'inherit' });
}

const env = { ...process.env, OPENCODE: join(cache, 'node_modules', '.bin', 'opencode') };
const config = join(import.meta.dirname, 'vitest.config.ts');
process.exitCode = spawnSync('vitest', ['run', '--config', config], { env, stdio: 'inherit' }).status ?? 1;
