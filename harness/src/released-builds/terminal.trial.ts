// A terminal works with an engine and a relay of the other build: locally, over ssh and through the relay.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { open, STORY, type Testbed, talk, test } from '../journeys/testbed.ts';
import type { Machine } from '../machine.ts';
import { HOST } from '../ssh/hosts.ts';
import { startSshd } from '../ssh/sshd.ts';
import { BUNDLES, MIXES, pairMix } from './mixed-builds.ts';

/** Streams a reply, answers a question, sends a file, undoes a turn, and reads it all back. */
async function converse(testbed: Testbed, device: Machine, engine: Machine, where: string[], bundle?: string) {
  writeFileSync(join(device.workspace, 'knot.txt'), 'A figure eight.\n');
  const window = await open(device, where, { bundle });
  await window.send('story');
  await window.shows(STORY.start);
  testbed.gate.open();
  await window.shows(STORY.whole);
  await window.loses('esc stops');
  await window.send('tally');
  await window.answer('y');
  await window.shows('Tallied.');
  await window.loses('esc stops');
  expect(readFileSync(join(engine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
  window.type('/attach knot.txt\r');
  await window.shows('+ knot.txt');
  await talk(window, 'look at this');
  expect(testbed.prompts()).toEqual(['story', 'tally', expect.stringContaining('knot.txt')]);
  window.type('/diff\r');
  await window.shows(/\+ ?ran|tally\.txt +\+1/);
  await window.kill();
  expect(await device.output(['export', ...where], { bundle })).toContain(STORY.whole);
}

test.for(MIXES)('E5: $window terminal, $relay relay, $engine engine', async (mix, { testbed }) => {
  const { remote, local, name, at } = await pairMix(testbed, mix);
  await converse(testbed, local, remote, [...at]);
  await local.output(['link', 'send', name], { input: 'a note' });
  expect(await remote.output(['link', 'inbox'])).toContain('a note');
});

const PAIRS = [
  { window: 'old', engine: 'new' },
  { window: 'new', engine: 'old' },
] as const;

/** A newer window replaces an older engine, and an older window leaves a newer one. */
async function expectNewerEngine(machine: Machine): Promise<void> {
  const command = readFileSync(`/proc/${await machine.enginePid()}/cmdline`, 'utf8');
  expect(command).toContain('engine');
  expect(command).not.toContain(BUNDLES.old);
}

test.for(PAIRS)('E5: $window terminal, $engine engine, on one machine', async ({ window, engine }, { testbed }) => {
  const machine = testbed.machine({ bundle: BUNDLES[engine] });
  await machine.output(['ls']);
  await converse(testbed, machine, machine, [], BUNDLES[window]);
  await expectNewerEngine(machine);
});

test.for(PAIRS)('E5: $window terminal, $engine engine, over ssh', async ({ window, engine }, { testbed }) => {
  const [remote, local] = [testbed.machine({ bundle: BUNDLES[engine] }), testbed.device({ bundle: BUNDLES[window] })];
  testbed.own(await startSshd(remote)).admit(local);
  await remote.output(['ls']);
  await converse(testbed, local, remote, ['--host', `${HOST[1]}:app`]);
  await expectNewerEngine(remote);
});

test("an old engine finishes its turn for a new window, and the old window's conversation goes on", async ({
  testbed,
}) => {
  const machine = testbed.machine();
  const before = await open(machine, [], { bundle: BUNDLES.old });
  await before.send('story');
  await before.shows(STORY.start);
  const after = machine.window([]);
  await after.shows(STORY.start);
  testbed.gate.open();
  await after.shows(STORY.whole);
  await after.loses('esc stops');
  await talk(after, 'and then');
  await before.shows(/and then.*Noted\./s);
  await expectNewerEngine(machine);
  expect(testbed.prompts()).toEqual(['story', 'and then']);
});
