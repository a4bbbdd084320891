// Serving through a relay: serve, pair, devices, revoke, `belay relay`, and each way that `--at` is refused.
import { expect } from 'vitest';
import { type Outcome, RUNTIMES } from '../../machine.ts';
import { open, STORY, talk, test } from '../stage.ts';

function expectRefusal({ status, stdout, stderr }: Outcome, sentence: string): void {
  expect({ status, stdout, stderr }).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(sentence) });
  expect(stderr).toMatch(/^[^\n]+\.\n$/);
}

const codeIn = ({ stdout }: Outcome): string => /code +(\d\S+)/.exec(stdout)?.[1] ?? '';

test.concurrent('each refusal of --at has its own error message', async ({ stage, expect }) => {
  const [far, near, relay, gone] = [stage.machine(), stage.device(), await stage.relay(), await stage.ownRelay()];
  await gone.close();
  const { name, code } = await far.serve(relay.url);
  const ls = (args: string[], input = '') => near.run(['ls', '--at', ...args], { input });
  const there = [name, '--relay', relay.url];
  const wrong = code.replace(/\d$/, (digit) => String((Number(digit) + 1) % 10));

  expectRefusal(await ls([name]), 'No relay is set');
  expectRefusal(await ls([name, '--relay', gone.url]), 'cannot be reached');
  expectRefusal(await ls(['otter-lamp-42', '--relay', relay.url]), 'otter-lamp-42 is not connected');
  expectRefusal(await ls(there), 'This device is not paired');
  expectRefusal(await ls(there, wrong), 'wrong code');
  expect(await ls(there, code)).toMatchObject({ status: 0 });
  expectRefusal(await ls([`${name}:missing`]), `missing on ${name}:`);
  await far.run(['devices', 'revoke', (await far.json(['devices'])).devices[0].name]);
  expectRefusal(await ls([name]), 'This device was revoked');
  expectRefusal(await ls(there, code), 'expired or is used up');
  expect(await ls([name], codeIn(await far.run(['pair'])))).toMatchObject({ status: 0 });
});

test.concurrent('S4: revoking disconnects a window and withdraws its queued messages', async ({ stage, expect }) => {
  const { far, near, name, at } = await stage.pair();
  const local = await open(far);
  await local.send('a story');
  const remote = await open(near, at);
  await remote.send('from the lost phone');
  await local.shows(/queued from \S+: from the lost phone/);
  const [device] = (await far.json(['devices'])).devices;
  const { stdout } = await far.run(['devices']);
  expect(stdout).toContain(`This machine is ${name}. Its key is in ~/.belay/keys.json.`);
  expect(stdout).toMatch(new RegExp(`${device.name} +just now +just now`));

  expect(await far.run(['devices', 'revoke', device.name])).toMatchObject({ status: 0 });
  expect(await remote.exited).toBe(1);
  expect(remote.text).toContain('This device was revoked');
  await local.loses('from the lost phone');
  stage.gate.open();
  await local.shows(STORY.whole);
  await local.shows('› ');
  await talk(local, 'alone');
  expect(stage.prompts()).toEqual(['a story', 'alone']);
  expect((await far.json(['devices'])).devices).toEqual([]);
});

test.concurrent.for(RUNTIMES)(
  'on %s, serve --detach through belay relay lasts until --stop',
  async (runtime, { stage, expect }) => {
    const env = { BELAY_RELAY_TOKEN: 'a-token' };
    const [far, near] = [stage.machine({ runtime }), stage.device()];
    const relay = stage.device({ runtime, env }).start(['relay', '--listen', '127.0.0.1:0']);
    const [, url = ''] = await relay.says(/listening on (\S+),/);
    expectRefusal(await far.run(['serve', '--detach', '--relay', url]), 'needs a token');
    const served = await far.run(['serve', '--detach', '--relay', url], { env });
    expect(served.stdout).toMatch(/as much as an ssh key.*code/s);
    const { name } = await far.json(['devices']);
    expectRefusal(await far.run(['serve', '--relay', url], { env }), 'already serving');
    await near.pair({ name, code: codeIn(served) }, url);

    await far.killEngine();
    await expect.poll(() => near.run(['--at', name, '--once', 'hi'])).toMatchObject({ status: 0, stdout: 'Noted.\n' });
    expect(await far.run(['serve', '--stop'])).toMatchObject({ status: 0 });
    expectRefusal(await near.run(['ls', '--at', name]), 'is not connected');
    expectRefusal(await far.run(['pair']), 'not serving');
    relay.child.kill('SIGINT');
    expect(await relay.done).toMatchObject({ status: 0 });
  },
);

test.concurrent('T2: a window waits while serve is down, and a running turn continues meanwhile', async ({
  stage,
  expect,
}) => {
  const relay = await stage.relay();
  const { far, near, name, at, serve } = await stage.pair({ via: { far: relay.url, near: relay.url } });
  const window = await open(near, at);
  await window.send('a story');
  await window.shows(STORY.start);
  serve.child.kill('SIGINT');
  expect(await serve.done).toMatchObject({ status: 0 });
  await window.shows(`${name} is not connected`);
  stage.gate.open();
  await expect.poll(async () => (await far.run(['export'])).stdout).toContain(STORY.whole);
  await far.serve(relay.url);
  await window.shows(STORY.whole);
  await window.loses('reconnecting');
});
