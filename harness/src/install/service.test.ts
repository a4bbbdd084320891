// `belay serve --install`, against stand-ins for systemd and launchd.

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from '../journeys/stage.ts';
import { need } from '../programs/need.ts';
import { put } from '../ssh/hosts.ts';

const TOKEN = 'the operator’s token';
const FOLDER = `100% "my" $app & co`;

/** Each reads its file back into a job. The test then runs that, as the system would. */
const SYSTEMS = {
  linux: {
    path: '.config/systemd/user/belay.service',
    starts: 'systemctl --user restart belay.service',
    stops: 'systemctl --user disable --now belay.service',
    read(path) {
      const unit = readFileSync(path, 'utf8').replaceAll('%%', '%');
      const values = (key) => [...unit.matchAll(new RegExp(`^${key}=(.*)`, 'gm'))].map(([, value]) => value);
      const pairs = values('Environment').map((pair) => JSON.parse(pair).split(/=(.*)/, 2));
      const argv = JSON.parse(`[${values('ExecStart')[0].replaceAll('" "', '","')}]`);
      return { argv, cwd: values('WorkingDirectory')[0], env: Object.fromEntries(pairs) };
    },
  },
  darwin: {
    path: 'Library/LaunchAgents/belay.plist',
    starts: 'launchctl bootstrap gui/',
    stops: 'launchctl bootout gui/',
    read(path) {
      const script = 'import json, plistlib, sys; print(json.dumps(plistlib.load(open(sys.argv[1], "rb"))))';
      const plist = JSON.parse(`${execFileSync(need('python3'), ['-c', script, path])}`);
      return { argv: plist.ProgramArguments, cwd: plist.WorkingDirectory, env: plist.EnvironmentVariables };
    },
  },
};

/** A machine whose service programs only write down what they were told. */
function machineOn(stage, platform, status = 0) {
  const far = stage.device();
  const orders = put(far, 'orders', '');
  const standIn = `#!/bin/sh\necho "\${0##*/} $*" >>'${orders}'\necho 'no bus' >&2\nexit ${status}\n`;
  for (const name of ['systemctl', 'loginctl', 'launchctl']) put(far, `bin/${name}`, standIn);
  const disguise = put(far, 'platform.cjs', `Object.defineProperty(process, 'platform', { value: '${platform}' });`);
  const PATH = [join(far.home, 'bin'), dirname(process.execPath), far.env.PATH].join(delimiter);
  const cwd = join(far.home, FOLDER);
  mkdirSync(cwd);
  const env = { PATH, BELAY_RELAY_TOKEN: TOKEN, OPENAI_API_KEY: 'sk-secret', NODE_OPTIONS: `--require ${disguise}` };
  return { far, options: { env, cwd }, orders: () => readFileSync(orders, 'utf8') };
}

async function relayOn(operator, port = 0) {
  const command = operator.start(['relay', '--listen', `127.0.0.1:${port}`], { env: { BELAY_RELAY_TOKEN: TOKEN } });
  const [, url] = await command.says(/listening on (\S+),/);
  return { url, stop: () => command.child.kill() && command.done };
}

test.concurrent.for(Object.keys(SYSTEMS))(
  'on %s, an installed service holds no secret, mints no code, and waits for a relay that is down at boot',
  async (platform, { stage, expect }) => {
    const system = SYSTEMS[platform];
    const { far, options, orders } = machineOn(stage, platform);
    const operator = stage.device();
    const relay = await relayOn(operator);
    const path = join(far.home, system.path);
    let said = '';
    const boot = () => {
      const { argv, cwd, env } = system.read(path);
      said = '';
      const service = spawn(argv[0], argv.slice(1), { cwd, env: { HOME: far.home, ...env } });
      stage.own({ close: () => service.kill('SIGKILL') });
      service.stdout.on('data', (text) => (said += text));
      return once(service, 'close');
    };
    const serving = async () => (await far.json(['engine', 'status'])).serving;

    const installing = far.run(['serve', '--install', '--relay', relay.url], options);
    await expect.poll(orders).toContain(system.starts);
    const exited = boot();
    const { status, stdout, stderr } = await installing;
    expect(status, stderr).toBe(0);
    expect(stderr).toContain("does not get this shell's variables");
    expect(readFileSync(path, 'utf8')).not.toMatch(/token|sk-secret/i);
    expect(await serving()).toMatchObject({ dir: options.cwd });

    // An engine that is stopped on purpose is no failure, or the system would start it again.
    await Promise.all([far.run(['engine', 'stop']), relay.stop()]);
    expect(await exited).toEqual([0, null]);
    boot();
    await expect.poll(() => said).toContain('cannot be reached');
    await relayOn(operator, new URL(relay.url).port);
    await expect.poll(() => said).toContain('Reachable again');
    const { name } = await serving();
    const guess = await operator.run(['ls', '--at', name, '--relay', relay.url], { input: '11-111-111\n' });
    expect(guess.stderr).toContain('has expired or is used up');
    expect(stdout + said).not.toMatch(/\d\d-\d{3}-\d{3}/);

    expect((await far.run(['serve', '--uninstall'], options)).status).toBe(0);
    expect(orders().trimEnd().split('\n').at(-1)).toContain(system.stops);
    expect(existsSync(path)).toBe(false);
  },
);

test.concurrent('a wrong token or a missing systemd leaves no service behind', async ({ stage, expect }) => {
  const { far, options, orders } = machineOn(stage, 'linux', 1);
  const args = ['serve', '--install', '--relay', (await relayOn(stage.device())).url];
  const wrong = await far.run(args, { env: { ...options.env, BELAY_RELAY_TOKEN: 'another' } });
  expect([wrong.stderr, orders()]).toEqual([expect.stringContaining('refused the token'), '']);
  expect(await far.run(args, options)).toMatchObject({ status: 1, stderr: expect.stringContaining('(no bus)') });
  expect(existsSync(join(far.home, SYSTEMS.linux.path))).toBe(false);
});

test.concurrent('systemd finds nothing wrong with the unit', async ({ stage, expect }) => {
  need('systemd-analyze');
  const { far, options, orders } = machineOn(stage, 'linux');
  far.start(['serve', '--install', '--relay', (await relayOn(stage.device())).url], options);
  await expect.poll(orders).toContain(SYSTEMS.linux.starts);
  const env = { ...far.env, XDG_RUNTIME_DIR: far.root };
  const verdict = spawnSync('systemd-analyze', ['--user', 'verify', join(far.home, SYSTEMS.linux.path)], { env });
  expect([verdict.status, `${verdict.stderr}`]).toEqual([0, '']);
});
