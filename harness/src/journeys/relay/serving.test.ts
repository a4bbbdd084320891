// Serving through a relay: serve, pair, devices, revoke, `belay relay`, and each way that `--at` is refused.
import { expect } from 'vitest';
import { type Outcome, RUNTIMES } from '../../machine.ts';
import { open, STORY, talk, test } from '../testbed.ts';

function expectRefusal({ status, stdout, stderr }: Outcome, sentence: string): void {
  expect({ status, stdout, stderr }).toEqual({ status: 1, stdout: '', stderr: expect.stringContaining(sentence) });
  expect(stderr).toMatch(/^[^\n]+\.\n$/);
}

const codeIn = ({ stdout }: Outcome): string => /code +(\d\S+)/.exec(stdout)?.[1] ?? '';

test.concurrent('each refusal of --at has its own error message', async ({ testbed, expect }) => {
  const [remote, local, relay, gone] = [
    testbed.machine(),
    testbed.device(),
    await testbed.relay(),
    await testbed.ownRelay(),
  ];
  await gone.close();
  const { name, code } = await remote.serve(relay.url);
  const ls = (args: string[], input = '') => local.run(['ls', '--at', ...args], { input });
  const there = [name, '--relay', relay.url];
  const wrong = code.replace(/\d$/, (digit) => String((Number(digit) + 1) % 10));

  expectRefusal(await ls([name]), 'No relay is set');
  expectRefusal(await ls([name, '--relay', gone.url]), 'cannot be reached');
  expectRefusal(await ls(['otter-lamp-42', '--relay', relay.url]), 'otter-lamp-42 is not connected');
  expectRefusal(await ls(there), 'This device is not paired');
  expectRefusal(await ls(there, wrong), 'wrong code');
  expect(await ls(there, code)).toMatchObject({ status: 0 });
  expectRefusal(await ls([`${name}:missing`]), `missing on ${name}:`);
  await remote.run(['devices', 'revoke', (await remote.json(['devices'])).devices[0].name]);
  expectRefusal(await ls([name]), 'This device was revoked');
  expectRefusal(await ls(there, code), 'expired or is used up');
  expect(await ls([name], codeIn(await remote.run(['pair'])))).toMatchObject({ status: 0 });
});

test.concurrent('S4: revoking disconnects a window and withdraws its queued messages', async ({ testbed, expect }) => {
  const { remote, local, name, at } = await testbed.pair();
  const localWindow = await open(remote);
  await localWindow.send('a story');
  const remoteWindow = await open(local, at);
  await remoteWindow.send('from the lost phone');
  await localWindow.shows(/queued from \S+: from the lost phone/);
  const [device] = (await remote.json(['devices'])).devices;
  const { stdout } = await remote.run(['devices']);
  expect(stdout).toContain(`This machine is ${name}. Its key is in ~/.belay/keys.json.`);
  expect(stdout).toMatch(new RegExp(`${device.name} +just now +just now`));

  expect(await remote.run(['devices', 'revoke', device.name])).toMatchObject({ status: 0 });
  expect(await remoteWindow.exited).toBe(1);
  expect(remoteWindow.text).toContain('This device was revoked');
  await localWindow.loses('from the lost phone');
  testbed.gate.open();
  await localWindow.shows(STORY.whole);
  await localWindow.shows('› ');
  await talk(localWindow, 'alone');
  expect(testbed.prompts()).toEqual(['a story', 'alone']);
  expect((await remote.json(['devices'])).devices).toEqual([]);
});

test.concurrent.for(RUNTIMES)(
  'on %s, serve --detach through belay relay lasts until --stop',
  async (runtime, { testbed, expect }) => {
    const env = { BELAY_RELAY_TOKEN: 'a-token' };
    const [remote, local] = [testbed.machine({ runtime }), testbed.device()];
    const relay = testbed.device({ runtime, env }).start(['relay', '--listen', '127.0.0.1:0']);
    const [, url = ''] = await relay.says(/listening on (\S+),/);
    expectRefusal(await remote.run(['serve', '--detach', '--relay', url]), 'needs a token');
    const served = await remote.run(['serve', '--detach', '--relay', url], { env });
    expect(served.stdout).toMatch(/as much as an ssh key.*code/s);
    const { name } = await remote.json(['devices']);
    expectRefusal(await remote.run(['serve', '--relay', url], { env }), 'already serving');
    await local.pair({ name, code: codeIn(served) }, url);

    await remote.killEngine();
    await expect.poll(() => local.run(['--at', name, '--once', 'hi'])).toMatchObject({ status: 0, stdout: 'Noted.\n' });
    expect(await remote.run(['serve', '--stop'])).toMatchObject({ status: 0 });
    expectRefusal(await local.run(['ls', '--at', name]), 'is not connected');
    expectRefusal(await remote.run(['pair']), 'not serving');
    relay.child.kill('SIGINT');
    expect(await relay.done).toMatchObject({ status: 0 });
  },
);

test.concurrent('T2: a window waits while serve is down, and a running turn continues meanwhile', async ({
  testbed,
  expect,
}) => {
  const relay = await testbed.relay();
  const { remote, local, name, at, serve } = await testbed.pair({ via: { remote: relay.url, local: relay.url } });
  const window = await open(local, at);
  await window.send('a story');
  await window.shows(STORY.start);
  serve.child.kill('SIGINT');
  expect(await serve.done).toMatchObject({ status: 0 });
  await window.shows(`${name} is not connected`);
  testbed.gate.open();
  await expect.poll(async () => (await remote.run(['export'])).stdout).toContain(STORY.whole);
  await remote.serve(relay.url);
  await window.shows(STORY.whole);
  await window.loses('reconnecting');
});
