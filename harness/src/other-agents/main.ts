// `nx run harness:agents`: tests the agents that are too large for `npm test`. They are installed on first use, and
// then run in a network namespace that has only loopback.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { cacheFolder, fill } from '../bench/cache.ts';
import { Firewall, isRerun, rerun } from '../bench/firewall.ts';
import { npmInstall } from '../bench/install.ts';

const PACKAGES = [
  '@agentclientprotocol/claude-agent-acp@0.117.1',
  '@agentclientprotocol/codex-acp@2.14.1',
  'opencode-ai@1.19.5',
];

if (!isRerun()) {
  const folder = await fill(cacheFolder('agents', PACKAGES), (draft) => npmInstall(draft, PACKAGES));
  process.exitCode = await rerun({ AGENTS_BIN: join(folder, 'node_modules', '.bin') });
} else if (Firewall.ofOwnNamespace()) {
  const args = ['run', '--config', join(import.meta.dirname, 'vitest.config.ts'), ...process.argv.slice(2)];
  process.exitCode = spawnSync('vitest', args, { stdio: 'inherit' }).status ?? 1;
} else {
  console.error(`Nothing was run: a network namespace needs ${Firewall.NEEDS}.`);
  process.exitCode = 1;
}
