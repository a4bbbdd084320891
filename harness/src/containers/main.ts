// `nx run harness:e2e`: finds a Docker engine, builds what is missing, runs the scenarios and cleans up.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ROOT } from '../repo-root.ts';
import { buildArtifacts } from './run/artifacts.ts';
import { namePrefix, removeLeftovers } from './run/cleanup.ts';
import { runVisibly } from './run/commands.ts';
import { findDocker } from './run/docker.ts';
import { buildImages } from './run/images.ts';
import { RUN_VARIABLE, type RunSettings } from './run/settings.ts';

async function runScenarios(scratch: string, signal: AbortSignal): Promise<void> {
  const failures = join(ROOT, '.cache', 'e2e', 'failures');
  rmSync(failures, { recursive: true, force: true });
  const docker = await findDocker(scratch, signal);
  try {
    const tag = await buildImages(docker, signal);
    const { hasRegistry } = docker;
    const run: RunSettings = {
      prefix: namePrefix(),
      tag,
      hasRegistry,
      artifacts: await buildArtifacts(scratch),
      failures,
    };
    // Ryuk, the cleaner in testcontainers, needs an image pull and a reachable port, and a private daemon has neither.
    // `removeLeftovers` cleans up instead.
    const env = { ...docker.env, TESTCONTAINERS_RYUK_DISABLED: 'true', [RUN_VARIABLE]: JSON.stringify(run) };
    const config = join(import.meta.dirname, 'vitest.config.ts');
    await runVisibly(['vitest', 'run', '--config', config, ...process.argv.slice(2)], { env, signal });
  } finally {
    await removeLeftovers(docker).finally(docker.close);
  }
}

const interruption = new AbortController();
for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interruption.abort());
const scratch = mkdtempSync(join(tmpdir(), 'belay-e2e-'));
try {
  await runScenarios(scratch, interruption.signal);
} catch (error) {
  process.exitCode = 1;
  console.error(interruption.signal.aborted ? 'Interrupted.' : (error as Error).message);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
