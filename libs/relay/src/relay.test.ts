// The relay's pure rules. Everything that needs a socket is in harness/src/relay.
import { expect, test } from 'vitest';
import { MAX_WINDOWS } from './protocol.ts';
import { decodeRecords, encodeRecords, type RelayRecord } from './records.ts';
import { chooseEviction } from './server/eviction.ts';
import type { SocketState } from './server/room-host.ts';
import { relayUrl } from './urls.ts';

test.each([
  ['relay.example.com', 'https://relay.example.com'],
  ['relay.example.com:80', 'https://relay.example.com:80'],
  [' WSS://Relay.Example.com/belay/?x#y\n', 'https://relay.example.com/belay'],
  ['ws://10.0.0.2:8787/', 'http://10.0.0.2:8787'],
  ['localhost:8787', 'http://localhost:8787'],
  ['[::1]:8787', 'http://[::1]:8787'],
])('the address %j means %s', (written, url) => {
  expect(relayUrl(written)).toBe(url);
});

test.each(['ftp://example.com', 'http://', 'two words', 'https://me:pw@example.com', '/a/path', 'host:port'])(
  'the address %j is refused',
  (written) => {
    expect(() => relayUrl(written)).toThrow(expect.objectContaining({ code: 'bad-relay-address' }));
  },
);

test('records survive encoding and decoding, and a truncated message gives none', () => {
  const records: RelayRecord[] = [
    { kind: 'close', window: 0xffff_ffff, bytes: new Uint8Array() },
    { kind: 'data', window: 1, bytes: Uint8Array.of(1, 2, 3) },
  ];
  const message = encodeRecords(records);
  expect(decodeRecords(message)).toEqual(records);
  for (const length of [3, 10, 16]) expect(decodeRecords(message.subarray(0, length))).toBeUndefined();
});

test('S1: in a full room, the device with most windows gives up its oldest', () => {
  const states = new Map<number, SocketState>();
  for (let id = 0; id < MAX_WINDOWS; id++) {
    expect(chooseEviction(states, 'window')).toBeUndefined();
    states.set(id, { role: 'window', id, since: id, device: id < 5 ? 'modest' : 'greedy' });
  }
  expect(chooseEviction(states, 'window')).toBe(5);
  expect(chooseEviction(states, 'stranger')).toBeUndefined();
});
