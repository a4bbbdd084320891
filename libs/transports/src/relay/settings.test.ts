// What a device keeps on disk, and how it reads proxy settings.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { machineName } from '@belay/secure';
import { expect, onTestFinished, test } from 'vitest';
import { keysPath, loadKeys } from './keys-file.ts';
import { findMachine, forgetMachine, saveMachine } from './machines.ts';
import { proxyFor } from './proxy.ts';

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
  forgetMachine(home, machine.name);
  expect(findMachine(home, machine.name)).toBeUndefined();
});

test.each([
  ['wss://a.example.com', { HTTPS_PROXY: 'p:1', HTTP_PROXY: 'q:2' }, 'http://p:1'],
  ['ws://a.example.com', { HTTPS_PROXY: 'p:1', HTTP_PROXY: 'https://q:2' }, 'https://q:2'],
  ['wss://a.example.com', { HTTP_PROXY: 'q:2' }, undefined],
  ['wss://a.example.com', { all_proxy: 'p:1', no_proxy: 'example.com' }, undefined],
  ['wss://a.example.com', { ALL_PROXY: 'p:1', NO_PROXY: 'x,*.example.com:443' }, undefined],
  ['wss://a.example.com', { ALL_PROXY: 'p:1', NO_PROXY: 'ample.com,example.com:80' }, 'http://p:1'],
  ['wss://a.example.com', { ALL_PROXY: 'socks5://p:1', NO_PROXY: '*' }, undefined],
  ['ws://127.0.0.1:8787', { HTTP_PROXY: 'p:1' }, undefined],
])('T3: %s with %o goes through %s', (target, env, proxy) => {
  expect(proxyFor(new URL(target), env)?.origin).toBe(proxy);
});

test('T3: a proxy that belay cannot use is never silently skipped', () => {
  expect(() => proxyFor(new URL('wss://a.example.com'), { ALL_PROXY: 'socks5://p:1' })).toThrow('not an http');
});
