// The engine's start and stop, BELAY_HOME, settings, and the environment that tools get.
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { bash, isRunning, open, STORY, test } from '../testbed.ts';

/** Finds engines by BELAY_HOME in their environment, which only processes that belay launched have. */
function enginesOf(home: string): number[] {
  const isEngine = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(`BELAY_HOME=${home}\0`);
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter(isEngine).map(Number);
}

test.concurrent('E1: ten racing starts give one engine, and each message runs once', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const messages = Array.from({ length: 10 }, (_, index) => `racer ${index}`);
  const outcomes = await Promise.all(messages.map((text) => machine.run(['--once', text])));
  expect(outcomes).toMatchObject(messages.map(() => ({ status: 0, stdout: 'Noted.\n' })));
  expect(testbed.prompts().sort()).toEqual(messages);
  expect((await machine.json(['ls'])).conversations).toMatchObject([{ messages: 10 }]);
  if (process.platform !== 'linux') return;
  const pid = await machine.enginePid();
  await expect.poll(() => enginesOf(machine.belayHome)).toEqual([pid]);
});

test.concurrent('E1: open windows and serve do not restart a stopped engine, but the next command does', async ({
  testbed,
  expect,
}) => {
  const { remote, serve } = await testbed.pair();
  const [window, asleep] = [await open(remote), await open(remote)];
  const pid = (await remote.enginePid()) ?? 0;
  asleep.signal('SIGSTOP');
  expect(await remote.run(['engine', 'stop'])).toMatchObject({ status: 0, stdout: 'The engine has stopped.\n' });
  asleep.signal('SIGCONT');
  await Promise.all([window.exited, asleep.exited, serve.done]);
  for (const said of [window.text, asleep.text, serve.stderr]) expect(said).toContain('The engine was stopped');
  await expect.poll(() => isRunning(pid)).toBe(false);
  expect(await remote.enginePid()).toBeUndefined();
  expect(await remote.run(['--once', 'again'])).toMatchObject({ status: 0 });
});

test.concurrent('a turn goes on with no window', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  await window.send('a story');
  await window.shows(STORY.start);
  await window.send('/quit');
  await window.shows('The turn goes on');
  await window.exited;
  expect((await machine.run(['status'])).stdout).toMatch(/running +\w{8} in ~\/app: a story/);
  testbed.gate.open();
  await expect.poll(async () => (await machine.run(['export'])).stdout).toContain(STORY.whole);
});

test.concurrent('E2: only the owner can access anything in BELAY_HOME', async ({ testbed, expect }) => {
  const { remote, local, at } = await testbed.pair();
  testbed.model.script('', [bash('seq 100000'), { text: 'Done.' }]);
  await open(local, at);
  await local.run([...at, '--yes', '--once', 'count']);
  const paths = [remote, local].flatMap(({ belayHome }) =>
    ['', ...readdirSync(belayHome, { recursive: true, encoding: 'utf8' })].map((path) => join(belayHome, path)),
  );
  expect(paths).toContain(join(remote.belayHome, 'engine.sock'));
  expect(paths.filter((path) => (statSync(path, { throwIfNoEntry: false })?.mode ?? 0) & 0o077)).toEqual([]);
});

test.concurrent('E2: BELAY_HOME may be longer than a socket path, but not a folder that all users share', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  machine.env.BELAY_HOME = join(machine.root, 'a long name, with spaces é '.repeat(6));
  expect(await machine.run(['--once', 'hi'])).toMatchObject({ status: 0, stdout: 'Noted.\n' });
  chmodSync(machine.workspace, 0o1777);
  const refused = await machine.run(['ls'], { env: { BELAY_HOME: machine.workspace } });
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('all users share it') });
  expect(statSync(machine.workspace).mode & 0o7777).toBe(0o1777);
});

test.concurrent('E2: a store from a newer build is refused and left as it is', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const path = join(machine.belayHome, 'engine.db');
  mkdirSync(machine.belayHome);
  const store = new DatabaseSync(path);
  store.exec('PRAGMA user_version = 999');
  store.close();
  const before = readFileSync(path);
  const stderr = `${path} was written by a newer belay: update belay.\n`;
  expect(await machine.run(['--once', 'hi'])).toEqual({ status: 1, stdout: '', stderr });
  expect(readFileSync(path).equals(before)).toBe(true);
});

test.concurrent("E2: a BELAY_HOME locked by another machine's engine is refused until the lock expires", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const holder = join(machine.belayHome, 'run', 'holder.json');
  mkdirSync(join(holder, '..'), { recursive: true });
  writeFileSync(holder, JSON.stringify({ host: 'elsewhere' }));
  const refused = await machine.run(['--once', 'hi']);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('An engine on elsewhere holds') });
  utimesSync(holder, 0, 0);
  expect(await machine.run(['--once', 'hi'])).toMatchObject({ status: 0 });
});

test.concurrent("E4: tools get the window's environment without model keys, and it is never stored", async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine({ env: { OPENAI_API_KEY: 'sk-openai-0123456789' } });
  writeFileSync(join(machine.workspace, '.env'), `KEY=${machine.env.BELAY_MODEL_KEY}\n`);
  testbed.model.script('look', [bash('env > env.txt; cat .env'), { text: 'Done.' }]);
  await machine.run(['ls'], { env: { STARTER: 'of-the-engine' } });
  await machine.run(['--yes', '--once', 'look'], { env: { OPENER: 'of-the-conversation' } });
  const given = readFileSync(join(machine.workspace, 'env.txt'), 'utf8');
  expect(given).toContain('OPENER=of-the-conversation');
  expect(given).not.toMatch(/STARTER|BELAY_|OPENAI_API_KEY/);
  expect(JSON.stringify(testbed.model.requests().at(-1)?.messages)).toMatch(/KEY=(?!sk-)/);
  await machine.run(['engine', 'stop']);
  expect(readFileSync(join(machine.belayHome, 'engine.db'), 'latin1')).not.toMatch(/of-the-conversation|sk-scripted/);
});

test.concurrent('settings come from flags, then the environment, then config.toml as Windows saves it', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.device();
  const config = join(machine.belayHome, 'config.toml');
  mkdirSync(machine.belayHome);
  writeFileSync(config, `\ufeff# mine\r\nmodel_url = "${testbed.gate.url}/v1"\r\nMODEL = 'from-file'\r\n`);
  const env = { BELAY_MODEL: 'from-environment' };
  await machine.run(['--once', 'hi']);
  await machine.run(['--once', 'hi'], { env });
  await machine.run(['--once', 'hi', '--model', 'from-flag'], { env });
  expect(testbed.model.requests().map(({ model }) => model)).toEqual(['from-file', 'from-environment', 'from-flag']);

  writeFileSync(config, '\nmodel_key = sk-unquoted\n');
  const refused = await machine.run(['--new', '--once', 'hi']);
  expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining('line 2 is not TOML') });
  expect(refused.stderr).not.toContain('sk-unquoted');
});

test.concurrent('a ~ in BELAY_HOME that no shell expanded still means the home folder', async ({ testbed, expect }) => {
  const machine = testbed.device({ env: { BELAY_HOME: '~/elsewhere' } });
  expect(await machine.json(['devices'])).toMatchObject({ key: join(machine.home, 'elsewhere', 'keys.json') });
});
