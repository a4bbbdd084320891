// `belay demo` takes a task from its start to the checkout, and touches nothing of the user's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { need } from '../../programs/need.ts';
import { walkThroughDemo } from '../../recording/demo-keys.ts';
import { type Testbed, test } from '../testbed.ts';

/** The user has a model of their own, which the demo must not call. */
function prepare(testbed: Testbed) {
  const machine = testbed.machine();
  const temp = join(machine.root, 'tmp');
  mkdirSync(temp);
  machine.env.TMPDIR = temp;
  const expectNothingLeft = async () => {
    const list = () => execFileSync(need('ps'), ['axeww'], { encoding: 'utf8', maxBuffer: 2 ** 28 }).split('\n');
    await expect.poll(() => list().filter((line) => line.includes(`${temp}/belay-demo`))).toEqual([]);
    expect([...readdirSync(temp), ...readdirSync(machine.workspace), ...testbed.prompts()]).toEqual([]);
    expect(readdirSync(machine.belayHome, { recursive: true }).filter((name) => name !== 'run')).toEqual([]);
  };
  return { machine, expectNothingLeft };
}

test('in a terminal, the user reviews a sandboxed task from the board and applies it', async ({ testbed }) => {
  const { machine, expectNothingLeft } = prepare(testbed);
  delete machine.env.BELAY_SANDBOX;
  const screen = machine.window(['demo']);
  await screen.shows(/Only the model is scripted.*FAIL/s);
  await walkThroughDemo(screen, () => {});
  expect(await screen.exited).toBe(0);
  expect(screen.text).toMatch(/Applied 1 file.*\$ sh test\.sh\nAll tests pass\./s);
  await expectNothingLeft();
});

test('with no terminal and no sandbox, it answers the questions and runs to its end', async ({ testbed }) => {
  const { machine, expectNothingLeft } = prepare(testbed);
  expect(await machine.output(['demo'])).toMatch(
    /FAIL.*Allowed.*waiting .*tag the last.*done .*fix the failing.*\+ +tr -d.*Applied 1 file.*All tests pass\./s,
  );
  await expectNothingLeft();
});

test('it leaves nothing behind when its terminal is closed', async ({ testbed }) => {
  const { machine, expectNothingLeft } = prepare(testbed);
  const screen = machine.window(['demo']);
  await screen.shows('Press Enter for the board');
  screen.type('\r');
  await screen.shows('type to filter');
  screen.signal('SIGHUP');
  await screen.exited;
  await expectNothingLeft();
});
