// The compose file, run as someone who hosts a relay and an engine would run it.
import { execFile, spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../repo-root.ts';
import { imageName } from '../run/images.ts';
import { currentRun } from '../run/settings.ts';

const exec = async (argv, env = {}) =>
  (await promisify(execFile)(argv[0], argv.slice(1), { cwd: ROOT, env: { ...process.env, ...env } })).stdout;

/** Without a registry there is no Node image or npm. This builds a substitute base image with the build in /src. */
async function buildSubstituteBase(name) {
  const { tag, artifacts } = currentRun();
  const context = mkdtempSync(join(tmpdir(), 'belay-base-'));
  onTestFinished(() => rmSync(context, { recursive: true }));
  cpSync(join(artifacts, 'belay', 'dist'), join(context, 'dist'), { recursive: true });
  const lines = [
    `FROM ${imageName('engine', tag)}`,
    'COPY dist /src/dist',
    'RUN useradd --create-home --uid 1000 node && mv /opt/node_modules /src/ && mkdir /src/node_modules/esbuild',
    // The build is already there, so this `node` passes over it.
    `RUN mkdir /skip && echo 'case "$*" in *tools/build.ts) ;; *) exec '$(command -v node)' "$@" ;; esac' >/skip/script`,
    `RUN echo '#!/bin/sh' | cat - /skip/script >/skip/node && chmod +x /skip/node`,
    'ENV PATH=/skip:$PATH',
  ];
  writeFileSync(join(context, 'Dockerfile'), lines.join('\n'));
  await exec(['docker', 'build', '--force-rm', '--tag', name, context]);
  onTestFinished(() => exec(['docker', 'rmi', name]));
  return { SLIM_BASE: name, FULL_BASE: name };
}

test('a relay and an engine run without root, and names and pairings outlive the containers', async () => {
  const { prefix, hasRegistry } = currentRun();
  const project = `${prefix}-compose`;
  const bases = hasRegistry ? {} : await buildSubstituteBase(`${project}-base`);
  const env = { ...bases, BELAY_RELAY_TOKEN: 'a token', BELAY_RELAY: '', BELAY_LISTEN: '127.0.0.1:0' };
  const program = spawnSync('docker', ['compose', 'version']).status === 0 ? ['docker', 'compose'] : ['docker-compose'];
  const compose = (...args) =>
    exec([...program, '-f', 'containers/compose.yaml', '-p', project, '--profile', 'engine', ...args], env);
  const sh = (service, script) => compose('exec', '-T', service, 'sh', '-c', script);
  const serving = () => expect.poll(() => sh('engine', 'belay status')).toContain('serving through');
  onTestFinished(() => compose('down', '--volumes', '--rmi', 'local'));

  await compose('up', '--detach', '--build');
  await serving();

  for (const service of ['relay', 'engine']) expect(await sh(service, 'id -u')).toBe('1000\n');
  expect(await compose('logs')).not.toMatch(/\d\d-\d{3}-\d{3}/);
  expect(await sh('engine', 'curl -s http://relay:8787/')).toContain('<script');
  const [, name, code] = /name +(\S+)\s+code +(\S+)/.exec(await sh('engine', 'belay pair'));
  const list = `BELAY_HOME=/work/.device belay ls --at ${name} --json`;
  expect(JSON.parse(await sh('engine', `echo ${code} | ${list}`))).toMatchObject({ conversations: [] });
  await sh('relay', 'touch /data/relay/names/mark');

  await compose('down');
  await compose('up', '--detach');
  await serving();

  expect((await sh('relay', 'ls /data/relay/names')).split(/\s/)).toEqual(expect.arrayContaining([name, 'mark']));
  expect(JSON.parse(await sh('engine', list))).toMatchObject({ conversations: [] });
}, 600_000);
