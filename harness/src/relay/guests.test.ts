// Accepting an invitation, from both ends, through a real relay and with the engine's real store.
import { join } from 'node:path';
import { newId } from '@belay/conversation';
import { Store } from '@belay/engine';
import { generateKeys } from '@belay/secure';
import { pair } from '@belay/transports/relay';
import { systemClock } from '@belay/wire';
import { expect, test } from 'vitest';
import { owned, pairDevice, scratchFolder, startEngine, startOwnRelay } from './fixtures.ts';

const CODE = '11-111-111';
const outcome = (attempt) =>
  attempt.then(
    () => 'accepted',
    ({ code }) => code,
  );

async function startSharing() {
  const { url: relay } = await startOwnRelay();
  const store = owned(Store.open(join(scratchFolder(), 'engine.db'), systemClock));
  const engine = await startEngine(relay, { guests: store.shares });
  const { id: conversation } = store.create('c0ffee', '/');
  const invite = (code = CODE) => {
    const id = newId();
    store.shares.add({ id, conversation, code, expires: Date.now() + 600_000 });
    return id;
  };
  const accept = async (invitation, code, keys = generateKeys()) =>
    pair({
      relay,
      name: engine.name,
      invitation,
      keys: await keys,
      deviceName: 'a',
      askCode: async () => code,
      env: {},
    });
  return { relay, engine, invite, accept };
}

test('S2: of simultaneous guesses at an invitation three are checked, and they cost no other code a guess', async () => {
  const { relay, engine, invite, accept } = await startSharing();
  const [guessed, other, pairingCode] = [invite(), invite(), engine.uplink.mintCode()];
  const outcomes = await Promise.all(Array.from({ length: 4 }, () => outcome(accept(guessed, '22-222-222'))));
  expect(outcomes.sort()).toEqual(['no-code', 'no-code', 'wrong-code', 'wrong-code']);
  expect(await outcome(accept(guessed, CODE))).toBe('no-code');
  expect(await outcome(accept(other, CODE))).toBe('accepted');
  await expect(pairDevice(relay, engine, '33-333-333')).rejects.toThrow('2 guesses left');
  expect(await outcome(pairDevice(relay, engine, pairingCode))).toBe('accepted');
});

test('S4: an invitation admits one key and pairs no device, and the relay counts all guests as one', async () => {
  const { engine, invite, accept } = await startSharing();
  const pairingCode = engine.uplink.mintCode();
  const [first, second, keys] = [invite(pairingCode), invite(), await generateKeys()];
  const { ticket } = await accept(first, pairingCode, keys);
  expect(await outcome(accept(first, pairingCode))).toBe('no-code');
  expect(await outcome(accept(first, pairingCode, keys))).toBe('accepted');
  expect((await accept(second, CODE)).ticket).toBe(ticket);
  expect(engine.devices.rows.size).toBe(0);
});
