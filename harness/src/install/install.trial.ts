// Installs belay from a tarball and from a git URL, outside the checkout, and runs it on each runtime.
import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect } from 'vitest';
import { bash, isRunning, open, STORY, test } from '../journeys/testbed.ts';
import { denoPath } from '../relays.ts';
import {
  createPath,
  createRepository,
  findNode,
  getUserEnvironment,
  InstalledMachine,
  npm,
} from './installed-machine.ts';

const scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'belay-install-')));
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

const OLD = createPath(findNode('20'), join(scratch, 'old'));
/** The oldest Node that belay runs on without Deno. */
const OLDEST = createPath(findNode('22.19'), join(scratch, 'oldest'));
const NEW = createPath(process.execPath, join(scratch, 'new'));
const repository = createRepository(join(scratch, 'repository'));
const TOO_OLD = /^Node 20\.\S+ is too old for belay, so it will run on Deno .*\n$/;
/** The settings that a test machine needs to reach the npm registry. */
const REGISTRY = {
  npm_config_userconfig: join(homedir(), '.npmrc'),
  npm_config_cache: join(homedir(), '.npm'),
  DENO_DIR: join(scratch, 'deno'),
  ...Object.fromEntries(Object.entries(getUserEnvironment()).filter(([name]) => /proxy$|cert|^npm_/i.test(name))),
};

async function tarball() {
  const [{ filename, size, unpackedSize, files }] = JSON.parse(await npm(OLD, repository, 'pack', '--json'));
  console.log(`The package is ${size} bytes, and ${unpackedSize} unpacked.`);
  expect(unpackedSize).toBeLessThan(10e6);
  expect(files.map(({ path }) => path)).toEqual(
    expect.arrayContaining([
      'LICENSE',
      'CHANGELOG.md',
      'dist/NOTICES.txt',
      'dist/relay/worker.js',
      'dist/sandbox-bridge.js',
      'dist/web/index.html',
    ]),
  );
  return join(repository, filename);
}

describe.each([
  ['a tarball', tarball],
  ['a git URL', () => `git+file://${repository}`],
])('installed from %s', (title, source) => {
  const getPrefix = (PATH) => join(scratch, `${title} on ${PATH === OLD ? 20 : 24}`);
  const getCommand = (PATH) => join(getPrefix(PATH), 'bin', 'belay');
  beforeAll(async () => {
    const spec = await source();
    for (const PATH of [NEW, OLD]) {
      const globally = (...words) => npm(PATH, scratch, ...words, '--global', '--prefix', getPrefix(PATH));
      await globally('install', spec);
      // Then upgrade it, in the way that the manual describes.
      const major = Number.parseInt(await npm(PATH, scratch, '--version'), 10);
      if (spec.startsWith('git+') && major < 11) await globally('uninstall', 'belay');
      await globally('install', spec);
    }
  });

  const runtimes = {
    'Node 20': { PATH: OLD, command: () => [getCommand(OLD)], runsOn: 'Deno' },
    'Node 22.19': { PATH: OLDEST, command: () => [getCommand(NEW)], runsOn: 'Node' },
    'Node 24': { PATH: NEW, command: () => [getCommand(NEW)], runsOn: 'Node' },
    Deno: { PATH: OLD, command: () => [denoPath(), 'run', '-A', fs.realpathSync(getCommand(OLD))], runsOn: 'Deno' },
  };
  const createMachine = (testbed, runtime, env = {}) => {
    const { PATH, command } = runtimes[runtime];
    return testbed.own(new InstalledMachine(command(), { env: { ...REGISTRY, PATH, ...env } }));
  };

  test.for(Object.keys(runtimes))(
    'on %s, a terminal pairs through its relay and runs a turn',
    async (runtime, { testbed }) => {
      const remote = createMachine(testbed, runtime, testbed.model.settings);
      const local = createMachine(testbed, runtime);
      const first = await remote.run(['version']);
      expect(first).toMatchObject({ status: 0, stderr: runtime === 'Node 20' ? expect.stringMatching(TOO_OLD) : '' });
      expect(await remote.run(['version'])).toEqual({ ...first, stderr: '' });
      const doctor = await remote.run(['doctor'], { env: { BELAY_SANDBOX: '' } });
      expect(doctor.stdout).toMatch(new RegExp(`${runtimes[runtime].runsOn} \\d`));
      expect(doctor.stdout).toMatch(/^ok +sandbox /m);
      expect((await remote.run(['help', 'install'])).stdout).toMatch(/^# Install/);
      const [, url] = await remote.start(['relay', '--listen', '127.0.0.1:0']).says(/listening on (\S+),/);
      expect(await (await fetch(url)).text()).toContain('<script');
      const { name, code } = await remote.serve(url);
      fs.writeFileSync(join(remote.workspace, 'hay.txt'), 'a needle\n');
      const grep = { calls: [{ tool: 'grep', args: { pattern: 'needle' } }] };
      testbed.model.script('search', [grep, bash('echo ran > ran.txt'), { text: 'Searched.' }]);

      const window = local.window(['chat', '--at', name, '--relay', url]);
      await window.shows(/code/i);
      window.type(`${code}\r`);
      await window.shows(/· \d+ ms$/);
      await window.send('search');
      await window.answer('y');
      await window.shows('Searched.');
      await window.send('/quit');

      expect(await window.exited).toBe(0);
      expect(fs.readFileSync(join(remote.workspace, 'ran.txt'), 'utf8')).toBe('ran\n');
      expect((await remote.run(['export'])).stdout).toContain('a needle');
    },
  );

  test.for(['Node 20', 'Node 24'])(
    'on %s, the real wrangler takes a dry run of the deploy',
    async (runtime, { testbed }) => {
      const machine = createMachine(testbed, runtime);
      const { status, stdout, stderr } = await machine.run(['relay', 'deploy', '--dry-run']);
      expect(status, stderr).toBe(0);
      expect(stdout).toMatch(/env\.ROOMS.*env\.PAGE.*Nothing was sent/s);
      expect(fs.existsSync(join(machine.belayHome, 'config.toml'))).toBe(false);
    },
  );

  if (source !== tarball) return;

  test('on Node 20, signals and exit statuses pass through the launcher', async ({ testbed }) => {
    const machine = createMachine(testbed, 'Node 20', testbed.model.settings);
    machine.env.BELAY_MODEL_URL = `${testbed.gate.url}/v1`;
    const firsts = await Promise.all([machine.run(['no-such-command']), machine.run(['version'])]);
    expect(firsts.map(({ status }) => status)).toEqual([2, 0]);

    const once = machine.start(['--once', 'story']);
    await once.says(new RegExp(STORY.start));
    once.child.kill('SIGINT');
    await once.done;
    await expect.poll(async () => (await machine.json(['ls'])).conversations[0].state).not.toBe('running');

    const window = await open(machine);
    const deno = Number(execFileSync('pgrep', ['-P', `${window.pid}`, 'deno']));
    await window.kill();
    await expect.poll(() => isRunning(deno)).toBe(false);
  });

  test('on Node 20 with no registry, it says why in a sentence and leaves nothing half made', async ({ testbed }) => {
    const machine = createMachine(testbed, 'Node 20', { npm_config_registry: 'http://127.0.0.1:1' });
    const { status, stderr } = await machine.run(['version']);
    expect(status).toBe(1);
    expect(stderr).toMatch(/\n.*could not be fetched from 127\.0\.0\.1:1.*\n$/);
    expect(fs.readdirSync(machine.belayHome, { recursive: true })).toEqual(['fetched']);
  });
});
