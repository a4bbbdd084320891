// With default settings and a sandbox, a task needs nobody. In a container that allows no sandbox, belay says why.
import { expect, test } from 'vitest';
import { PAUSE } from '../../pausing-proxy.ts';
import { Cluster, pairedHosts } from '../cluster.ts';
import { cut } from '../firewall.ts';

const TEST = "require('node:assert').equal(require('./sum.js')(2, 3), 5);\n";
const COMMANDS = [
  'node --test',
  "sed -i 's/a - b/a + b/' sum.js",
  'node --test && git diff --stat >changes.txt',
  'mkdir out && tar -czf out/sum.tgz sum.js && tar -tzf out/sum.tgz >out/list.txt',
  'ls ~/app/sum.js ~/diary.txt >seen.txt',
];

test('X1: a task of several commands finishes while the laptop is away, and asks no question', async () => {
  const { engine, model, relay, surface, chat } = await pairedHosts({ allowsSandbox: true });
  await engine.host.write('sum.js', 'module.exports = (a, b) => a - b;\n');
  await engine.host.write('sum.test.js', TEST);
  await engine.host.run('touch ~/diary.txt; git init -q; git add .; git -c user.name=a -c user.email=a@b commit -qm a');
  const [first, ...rest] = COMMANDS.map((command) => ({ calls: [{ tool: 'bash', args: { command } }] }));
  await model.script('fix the sum', [{ ...first, text: `On it,${PAUSE} now.` }, ...rest, { text: 'It adds up.' }]);
  const before = await chat();
  await before.send('fix the sum');
  await before.shows('On it,');

  const outage = await cut(surface, relay.host);
  await before.kill();
  expect(await engine.entries('result')).toEqual([]);
  await model.resume();
  await expect.poll(() => engine.entries('end')).toMatchObject([{ outcome: 'done' }]);
  await outage.heal();

  await (await chat()).shows('It adds up.');
  expect(await engine.entries('question')).toEqual([]);
  const statuses = (await engine.entries('result')).map(({ status }) => status);
  expect(statuses).toEqual(['failed', 'ok', 'ok', 'ok', 'failed']);
  expect(await engine.host.read('changes.txt')).toContain('sum.js | 2 +-');
  expect(await engine.host.read('out/list.txt')).toBe('sum.js\n');
  expect(await engine.host.read('seen.txt')).toBe('/home/dev/app/sum.js\n');
});

test("X4: under Docker's defaults, doctor names the options with which the sandbox holds, for root too", async () => {
  const cluster = await Cluster.open();
  const [confined, allowed] = await Promise.all([
    cluster.add('engine'),
    cluster.add('engine', { name: 'allowed', allowsSandbox: true }),
  ]);
  const options = ['seccomp', 'apparmor', 'systempaths'].map((name) => `--security-opt ${name}=unconfined`).join(' ');
  for (const root of [false, true]) {
    expect((await confined.tryRun('belay doctor', { root })).stdout).toContain(`the container with \`${options}\``);
    expect((await allowed.tryRun('belay doctor', { root })).stdout).toMatch(/^ok +sandbox /m);
  }
});
