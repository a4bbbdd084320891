// Reading and extending known_hosts files.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { KnownHost } from './known-hosts.ts';

const key = (text) => Buffer.from(`\0\0\0\x0bssh-ed25519${text}`);
const line = (hosts, text) => `${hosts} ssh-ed25519 ${key(text).toString('base64')}`;

function knownHosts(...lines) {
  const file = join(mkdtempSync(join(tmpdir(), 'belay-hosts-')), 'known_hosts');
  onTestFinished(() => rmSync(join(file, '..'), { recursive: true }));
  writeFileSync(file, lines.join('\r\n'));
  return file;
}

test.for([
  ['DevBox', 22, 'a', 'known'],
  ['devbox', 22, 'b', 'changed'],
  ['devbox', 2222, 'a', 'new'],
  ['devbox', 2200, 'b', 'known'],
  ['one.lab', 22, 'c', 'known'],
  ['onexlab', 22, 'c', 'new'],
  ['odd.lab', 22, 'c', 'new'],
  ['one.lab', 22, 'stolen', 'changed'],
  ['signed', 22, 'authority', 'new'],
])('by known_hosts, %s on port %i with key %s is %s', ([host, port, text, verdict]) => {
  const file = knownHosts(
    `# ${line('devbox', 'b')}`,
    '',
    line('other,devbox', 'a'),
    line('[devbox]:2200', 'b'),
    line('*.lab,!odd.lab', 'c'),
    line('one.lab', 'stolen'),
    line('@revoked *', 'stolen'),
    line('@cert-authority signed', 'authority'),
  );
  expect(new KnownHost([file], host, port).check(key(text)).is).toBe(verdict);
});

test('a new key goes on a line of its own', () => {
  const file = knownHosts(line('old', 'a'));
  new KnownHost([file], 'new', 2222).add(key('b'));
  expect(readFileSync(file, 'utf8')).toBe(`${line('old', 'a')}\n${line('[new]:2222', 'b')}\n`);
});
