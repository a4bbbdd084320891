// The compose file, run as someone who hosts a relay and an engine would run it.
import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../../repo-root.ts';
import { MODEL_PORT } from '../model.ts';
import { findCompose } from '../run/compose.ts';
import { imageName } from '../run/images.ts';
import { currentRun } from '../run/settings.ts';

const MODEL = `http://127.0.0.1:${MODEL_PORT}`;

const exec = async (argv, env = {}) =>
  (await promisify(execFile)(argv[0], argv.slice(1), { cwd: ROOT, env: { ...process.env, ...env } })).stdout;

/** These stand for the steps that need a network. The build is already there, and bubblewrap is set aside in /opt. */
const SUBSTITUTES = {
  node: 'case "$*" in *tools/build.ts) ;; *) exec /usr/local/bin/node "$@" ;; esac',
  'apt-get': 'case "$*" in install*" bubblewrap"*) mv /opt/bwrap /usr/bin/ ;; esac',
};

/** Without a registry there is no Node image or npm. This builds a substitute base image with the build in /src. */
async function buildSubstituteBase(name) {
  const { tag, artifacts } = currentRun();
  const context = mkdtempSync(join(tmpdir(), 'belay-base-'));
  onTestFinished(() => rmSync(context, { recursive: true }));
  cpSync(join(artifacts, 'belay', 'dist'), join(context, 'dist'), { recursive: true });
  mkdirSync(join(context, 'substitutes'));
  for (const [program, script] of Object.entries(SUBSTITUTES)) {
    writeFileSync(join(context, 'substitutes', program), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const lines = [
    `FROM ${imageName('engine', tag)}`,
    'COPY dist /src/dist',
    'RUN useradd --create-home --uid 1000 node && mv /opt/node_modules /src/ && mkdir /src/node_modules/esbuild',
    'RUN mv /usr/bin/bwrap /opt/',
    'COPY substitutes /substitutes',
    'ENV PATH=/substitutes:$PATH',
  ];
  writeFileSync(join(context, 'Dockerfile'), lines.join('\n'));
  await exec(['docker', 'build', '--force-rm', '--tag', name, context]);
  onTestFinished(() => exec(['docker', 'rmi', name]));
  return { SLIM_BASE: name, FULL_BASE: name };
}

test('a relay and an engine run without root and with a sandbox, and names and pairings outlive the containers', async () => {
  const { prefix, hasRegistry, artifacts } = currentRun();
  const project = `${prefix}-compose`;
  const bases = hasRegistry ? {} : await buildSubstituteBase(`${project}-base`);
  const env = { ...bases, BELAY_RELAY_TOKEN: 'a token', BELAY_RELAY: '', BELAY_LISTEN: '127.0.0.1:0' };
  const program = await findCompose();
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

  expect(await sh('engine', 'belay doctor || true')).toMatch(/^ok +sandbox /m);
  expect(await sh('engine', 'cat /proc/self/status')).toMatch(
    /^CapBnd:\s+0+\nCapAmb.*\nNoNewPrivs:\s+1\nSeccomp:\s+2$/m,
  );
  await compose('cp', join(artifacts, 'model', 'server.mjs'), 'engine:/tmp/');
  await compose('exec', '--detach', 'engine', 'node', '/tmp/server.mjs');
  const command = 'for path in /work /data/keys.json; do [ ! -e $path ] || echo $path; done >seen.txt';
  const script = { prompt: 'look', steps: [{ calls: [{ tool: 'bash', args: { command } }] }, { text: 'Seen.' }] };
  await sh('engine', `curl -sf --retry 20 --retry-connrefused --data '${JSON.stringify(script)}' ${MODEL}/script`);
  expect(await sh('engine', `BELAY_MODEL=scripted BELAY_MODEL_URL=${MODEL}/v1 belay --once look`)).toBe('Seen.\n');
  expect(await sh('engine', 'cat seen.txt')).toBe('/work\n');
  expect(await sh('engine', `${command}; cat seen.txt`)).toBe('/work\n/data/keys.json\n');
  await sh('relay', 'touch /data/relay/names/mark');

  await compose('down');
  await compose('up', '--detach');
  await serving();

  expect((await sh('relay', 'ls /data/relay/names')).split(/\s/)).toEqual(expect.arrayContaining([name, 'mark']));
  expect(JSON.parse(await sh('engine', list))).toMatchObject({ conversations: [{ title: 'look' }] });
}, 600_000);
