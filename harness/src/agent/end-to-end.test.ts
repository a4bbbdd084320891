// The built-in agent in a real engine and window: `!command`, /compact, the manual, and jobs when the engine dies.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writePolicy } from '../journeys/mcp-client.ts';
import { isRunning, open, talk, test } from '../journeys/testbed.ts';
import { BUNDLE } from '../machine.ts';
import { SUMMARY } from '../model.ts';

const MANUAL = join(BUNDLE, '../manual');

test('E3: !command needs no approval, is not rerun after a crash, and reaches the model', async ({ testbed }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  await window.send('!echo ran >> tally.txt; echo $((6 * 7)) up; sleep 100');
  await window.shows('42 up');
  await machine.killEngine();
  await window.shows('unknown');
  await window.send('!echo $((7 * 7)) up');
  await window.shows('49 up');
  expect(testbed.model.requests()).toEqual([]);
  await talk(window, 'what happened');
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
  expect(JSON.stringify(testbed.model.requests()[0]?.messages)).toMatch(/sleep 100.*outcome is unknown.*49 up/);

  await window.send('/compact');
  await window.shows('Compacted to about');
  await talk(window, 'go on');
  expect(testbed.model.requests()[1]?.messages.slice(1)).toMatchObject([
    { content: expect.stringContaining(SUMMARY) },
    { content: 'go on' },
  ]);
  expect(window.text).toContain('what happened');
});

test('the manual needs no approval, a long message gets a title, and a job dies with the engine', async ({
  testbed,
}) => {
  const { model } = testbed;
  const machine = testbed.machine();
  model.scriptSide('title', { text: 'About pairing' });
  model.script('pair', [{ calls: [{ tool: 'read', args: { path: join(MANUAL, 'relay.md') } }] }, { text: 'So.' }]);
  expect(await machine.run(['chat', '--once', 'How do I\npair a phone?'])).toMatchObject({ status: 0 });
  expect(model.requests()[0]?.messages[0]?.content).toContain(`manual is in ${MANUAL}.`);
  expect(model.requests()[1]?.messages.at(-1)?.content).toMatch(/^1\t# /);
  await expect.poll(async () => (await machine.run(['ls'])).stdout, { timeout: 10_000 }).toContain('About pairing');

  const args = { command: 'trap "" TERM; echo $$ > pid; sleep 100', background: true };
  model.script('serve', [{ calls: [{ tool: 'bash', args }] }, { text: 'Serving.' }]);
  await machine.run(['chat', '--once', 'serve', '--yes']);
  const pid = Number(readFileSync(join(machine.workspace, 'pid'), 'utf8'));
  expect(isRunning(pid)).toBe(true);
  await machine.killEngine();
  await expect.poll(() => isRunning(pid), { timeout: 10_000 }).toBe(false);
});

test('the call for a title counts against a spending limit', async ({ testbed }) => {
  const { model } = testbed;
  const machine = testbed.machine();
  writePolicy(machine, { velocity: { max_spend_per_window: 50 } });
  model.scriptSide('title', { text: 'Far too long for a title. '.repeat(20) });
  model.script('', [{ text: 'So.' }]);
  const dollarForEachToken = { BELAY_MODEL: 'm', BELAY_MODEL_PRICES: 'm=0,1000000' };
  const once = (text: string) => machine.run(['--once', text], { env: dollarForEachToken });
  expect(await once('two\nlines')).toMatchObject({ status: 0 });
  await expect.poll(async () => (await machine.run(['status'])).stdout, { timeout: 10_000 }).toMatch(/budget +\$\d{3}/);
  expect((await once('more')).stderr).toContain('max_spend_per_window');
});
