// Only the user can let a runaway turn continue, and no flag or policy skips that question.
import { writeFileSync } from 'node:fs';
import { Home } from '@belay/home';
import { writePolicy } from '../mcp-client.ts';
import { open, test } from '../testbed.ts';

const FOR_EVER = Array(20).fill({ calls: [{ tool: 'read', args: { path: 'missing' } }] });
const ONCE = ['--yes', '--once', 'loop'];

test.concurrent('--yes does not answer the question, which survives a crash and takes a yes or a no', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  testbed.model.script('loop', FOR_EVER);
  writePolicy(machine, { tool_access: { allow: ['read'] }, human_in_loop: { skip_confirmation: ['*'] } });
  const { status, stderr } = await machine.run(ONCE);
  expect([status, stderr]).toEqual([3, expect.stringMatching(/3 times.*told so.*6 times.*--yes does not cover/s)]);
  await machine.killEngine();
  const window = await open(machine);
  await window.shows('Let it go on?');
  expect(testbed.model.requests()).toHaveLength(6);
  await window.answer('y');
  await expect.poll(() => window.count('continue')).toBeGreaterThan(1);
  await window.answer('n');
  await window.shows('not allowed to go on');
  expect(testbed.model.requests()).toHaveLength(12);
});

test.concurrent("a policy's time-out never lets a turn pass the limit in config.toml", async ({ testbed, expect }) => {
  const machine = testbed.machine();
  testbed.model.script('loop', FOR_EVER);
  writePolicy(machine, {
    tool_access: { allow: ['read'] },
    human_in_loop: { timeout_seconds: 1, on_timeout: 'allow' },
  });
  writeFileSync(new Home({ BELAY_HOME: machine.belayHome }).prepare().config, 'model_calls = 2\n');
  const { status, stderr } = await machine.run(ONCE);
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/2 model calls.*not allowed to go on \(nobody answered/s),
  ]);
  expect(testbed.model.requests()).toHaveLength(2);
});
