// Pairing, from both ends, through a real relay.
import { generateKeys } from '@belay/secure';
import { pair } from '@belay/transports/relay';
import { expect, test } from 'vitest';
import { startTap } from '../tap.ts';
import { openWindow, owned, pairDevice, startEngine, startOwnRelay } from './fixtures.ts';
import { ManualClock } from './manual-clock.ts';

const TEN_MINUTES = 10 * 60_000;

const other = (code: string) => code.replace(/\d$/, (digit) => String((Number(digit) + 1) % 10));

async function serving(clock = new ManualClock()) {
  const { url } = await startOwnRelay();
  const engine = await startEngine(url, { clock });
  const outcome = (code: string) =>
    pairDevice(url, engine, code).then(
      () => 'paired',
      (why) => why.code,
    );
  return { url, engine, clock, outcome, code: engine.uplink.mintCode() };
}

test('S2: a code works once, even for two devices at the same moment', async () => {
  const { engine, code, outcome } = await serving();
  expect((await Promise.all([outcome(code), outcome(code)])).sort()).toEqual(['no-code', 'paired']);
  expect(await outcome(code)).toBe('no-code');
  expect(engine.events).toEqual([{ type: 'up' }, { type: 'paired', device: 'laptop' }]);
});

test('S2: the third guess may be right, and a malformed code does not count as a guess', async () => {
  const { url, engine, code, outcome } = await serving();
  expect(await outcome(other(code))).toBe('wrong-code');
  await expect(pairDevice(url, engine, other(code))).rejects.toThrow('1 guess left');
  expect(await outcome('12-345')).toBe('malformed-code');
  expect(await outcome(`\uFEFF${code.replaceAll('-', ' ')}\r\n`)).toBe('paired');
});

test('S2: of simultaneous guesses only three are checked, and they use up the code', async () => {
  const { engine, code, outcome } = await serving();
  const outcomes = await Promise.all([1, 2, 3, 4].map(() => outcome(other(code))));
  expect(outcomes.sort()).toEqual(['no-code', 'wrong-code', 'wrong-code', 'wrong-code']);
  await expect.poll(() => engine.events.slice(1)).toEqual([{ type: 'code-spent', why: 'guesses' }]);
  expect(await outcome(code)).toBe('no-code');
});

test.each(['advance', 'sleep'] as const)('S2: a code lasts ten minutes (%s)', async (passing) => {
  const { engine, code, clock, outcome } = await serving();
  clock[passing](TEN_MINUTES - 1);
  expect(await outcome(other(code))).toBe('wrong-code');
  clock[passing](1);
  expect(await outcome(code)).toBe('no-code');
  expect(engine.events.slice(1)).toEqual([{ type: 'code-spent', why: 'expired' }]);
});

test('S2: a new code replaces the old', async () => {
  const { engine, code, outcome } = await serving();
  const next = engine.uplink.mintCode();
  expect([await outcome(code), await outcome(next)]).toEqual(['wrong-code', 'paired']);
});

test('a full disk on the engine is reported, and uses up neither the code nor a guess', async () => {
  const { engine, code, outcome } = await serving();
  engine.devices.full = true;
  for (let n = 0; n < 3; n++) expect(await outcome(code)).toBe('pairing-not-saved');
  engine.devices.full = false;
  expect(await outcome(code)).toBe('paired');
});

test('the user is not asked for a code when pairing cannot succeed', async () => {
  const relay = await startOwnRelay();
  const engine = await startEngine(relay.url);
  await engine.uplink.close();
  const askCode = () => Promise.reject(new Error('asked'));
  const attempt = (name: string) =>
    pair({ relay: relay.url, name, keys: engine.keys, deviceName: '', askCode, env: {} }).catch((why) => why.code);
  expect(await attempt(engine.name)).toBe('not-connected');
  expect(await attempt('nobody-here-1')).toBe('not-connected');
  expect(await attempt('../engine')).toBe('bad-machine-name');
  await relay.close();
  expect(await attempt(engine.name)).toBe('relay-unreachable');
});

test("pairing survives a lost connection while the user types, and sanitizes the device's name (S5)", async () => {
  const { url, engine, code } = await serving();
  const tap = owned(await startTap(url));
  const keys = await generateKeys();
  const askCode = async () => {
    tap.cut();
    return code;
  };
  const deviceName = `\x1b[2J\u202Emy\nphone${'!'.repeat(999)}`;
  const machine = await pair({ relay: tap.url, name: engine.name, keys, deviceName, askCode, env: {} });
  await openWindow({ keys, machine }).echoes('hello');
  expect(engine.pipes[0]?.peer.device.name).toMatch(/^\[2Jmy phone!{51}$/);
});
