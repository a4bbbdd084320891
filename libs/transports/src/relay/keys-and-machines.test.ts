// The files in which a device stores its keys and its paired machines.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { keysPath } from '@belay/home';
import { machineName } from '@belay/secure';
import { expect, onTestFinished, test } from 'vitest';
import { loadKeys } from './load-keys.ts';
import { findMachine, forgetPairing, relayOf, saveMachine } from './paired-machines.ts';

function freshHome(): string {
  const folder = mkdtempSync(join(tmpdir(), 'belay-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'home');
}

const mode = (path: string) => statSync(path).mode & 0o777;

test('E2: racing first uses agree on one set of keys, for the owner alone', async () => {
  const home = freshHome();
  const names = await Promise.all(Array.from({ length: 10 }, () => loadKeys(home).then(machineName)));
  expect(new Set(names).size).toBe(1);
  expect(readdirSync(home)).toEqual(['keys.json']);
  expect([mode(home), mode(keysPath(home))]).toEqual([0o700, 0o600]);
});

test('damaged keys are refused and left alone', async () => {
  const home = freshHome();
  await loadKeys(home);
  writeFileSync(keysPath(home), '{');
  await expect(loadKeys(home)).rejects.toMatchObject({ code: 'keys-damaged' });
  expect(readFileSync(keysPath(home), 'utf8')).toBe('{');
});

test('a paired machine is remembered for the owner alone, until it is forgotten', () => {
  const home = freshHome();
  const keys = { exchange: 'a'.repeat(64), signing: 'b'.repeat(64) };
  const machine = { name: 'otter-lamp-42', relay: 'https://relay.example.com', keys, ticket: 'c'.repeat(192) };
  saveMachine(home, machine);
  expect(findMachine(home, machine.name)).toEqual(machine);
  expect(() => findMachine(home, `../machines/${machine.name}`)).toThrow("not a machine's name");
  expect(mode(join(home, 'machines', 'otter-lamp-42.json'))).toBe(0o600);
  forgetPairing(home, machine);
  expect(findMachine(home, machine.name)).toBeUndefined();
  expect(relayOf(home, machine.name)).toBe(machine.relay);
});
