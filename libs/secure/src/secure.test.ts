// Noise and CPace against their published vectors, and pairing, signatures, machine names and codes.
import { existsSync, readFileSync } from 'node:fs';
import { bytesToNumberLE } from '@noble/curves/utils.js';
import { bytesToHex, hexToBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { describe, expect, test } from 'vitest';
import { Channel } from './channel.ts';
import { type Aead, webCipher } from './cipher.ts';
import { publicPoint, sessionKey, sharedPoint } from './cpace.ts';
import { generateKeys, type KeyPair } from './keys.ts';
import { isMachineName, machineName } from './machine-name.ts';
import { initiate, respond } from './noise.ts';
import { answerPairing, offerPairing } from './pairing.ts';
import { formatCode, parseCode, randomCode } from './pairing-code.ts';
import { checkNameProof, issueTicket, proveName, ticketHolder } from './signatures.ts';

const VECTORS = new URL('../../../../shared/vectors/', import.meta.url);
const X25519_PKCS8_PREFIX = '302e020100300506032b656e04220420';
const NAME = 'otter-lamp-42';

const vectors = (file: string) => JSON.parse(readFileSync(new URL(file, VECTORS), 'utf8'));

async function keyPair(secret: string): Promise<KeyPair> {
  const pkcs8 = hexToBytes(X25519_PKCS8_PREFIX + secret);
  const privateKey = await crypto.subtle.importKey('pkcs8', pkcs8, 'X25519', true, ['deriveBits']);
  const { x = '' } = await crypto.subtle.exportKey('jwk', privateKey);
  return { privateKey, publicKey: new Uint8Array(Buffer.from(x, 'base64url')) };
}

describe.skipIf(!existsSync(VECTORS))('published vectors', () => {
  test('S3: Noise IK writes and reads every message of its vector', async () => {
    const vector = vectors('noise.json').vectors.find(
      (each: { protocol_name: string }) => each.protocol_name === 'Noise_IK_25519_AESGCM_SHA256',
    );
    const side = async (role: string) => ({
      cipher: webCipher,
      prologue: hexToBytes(vector[`${role}_prologue`]),
      ours: await keyPair(vector[`${role}_static`]),
      ephemeral: await keyPair(vector[`${role}_ephemeral`]),
    });
    const payload = (n: number) => hexToBytes(vector.messages[n].payload);
    const initiation = await initiate(await side('init'), hexToBytes(vector.init_remote_static), payload(0));
    const greeting = await respond(await side('resp'), initiation.message);
    const responder = await greeting.reply(payload(1));
    const initiator = await initiation.finish(responder.message);
    const exchanged = [
      [greeting.payload, initiation.message],
      [initiator.payload, responder.message],
    ];
    for (let n = 2; n < vector.messages.length; n++) {
      const [from, to] = n % 2 ? [responder, initiator] : [initiator, responder];
      const sealed = await new Promise((resolve) => from.channel.seal(payload(n), resolve));
      exchanged.push([await new Promise((resolve) => to.channel.open(sealed, resolve)), sealed]);
    }
    const messages = exchanged.map(([plain, sealed]) => ({
      payload: bytesToHex(plain),
      ciphertext: bytesToHex(sealed),
    }));
    expect(messages).toEqual(vector.messages);
  });

  test('S2: CPace gives the points and the key of its vector', () => {
    const vector = vectors('cpace.json').G_Coffee25519;
    const field = (name: string) => hexToBytes(vector[name]);
    const inputs = { password: field('PRS'), channel: field('CI'), session: field('sid') };
    const [ya, yb] = [bytesToNumberLE(field('ya')), bytesToNumberLE(field('yb'))];
    expect([publicPoint(inputs, ya), publicPoint(inputs, yb)]).toEqual([field('Ya'), field('Yb')]);
    expect([sharedPoint(ya, field('Yb')), sharedPoint(yb, field('Ya'))]).toEqual([field('K'), field('K')]);
    const [a, b] = ['a', 'b'].map((side) => ({ point: field(`Y${side}`), data: field(`AD${side}`) }));
    expect(sessionKey(field('sid'), field('K'), a, b)).toEqual(field('ISK_IR'));
  });

  test('S2: CPace refuses the invalid points of its vector', () => {
    const points = vectors('cpace.json').G_Coffee25519_points;
    const times = (point: string) => sharedPoint(bytesToNumberLE(hexToBytes(points.Valid.s)), hexToBytes(point));
    expect(times(points.Valid.X)).toEqual(hexToBytes(points.Valid['G.scalar_mult_vfy(s,X)']));
    expect(() => times(points['Invalid Y1'])).toThrow();
    expect(() => times(points['Invalid Y2'])).toThrow('identity');
  });
});

test("S2: pairing binds the code, the machine's name and both devices' keys", async () => {
  const [device, engine] = [await generateKeys(), await generateKeys()];
  async function agrees({ code = '12345678', name = NAME, offerByte = -1, answerByte = -1 }) {
    const flip = (bytes: Uint8Array, at: number) => bytes.map((byte, n) => (n === at ? byte ^ 1 : byte));
    const offer = offerPairing(code, name, device.exchange.publicKey);
    const answer = await answerPairing('12345678', NAME, engine, flip(offer.message, offerByte));
    return (await offer.finish(flip(answer.message, answerByte))) !== undefined;
  }
  expect(await agrees({})).toBe(true);
  const changes = [{ code: '12345679' }, { name: 'otter-lamp-43' }, { offerByte: 60 }, { answerByte: 40 }];
  for (const change of [...changes, { answerByte: 70 }]) expect(await agrees(change)).toBe(false);
});

test('a channel keeps order when its cipher finishes out of order', async () => {
  const finishers: (() => void)[] = [];
  const slow: Aead = {
    seal: (_, plain) => new Promise((resolve) => finishers.push(() => resolve(new Uint8Array(plain)))),
    open: () => undefined,
  };
  const channel = new Channel(slow, slow);
  const order: string[] = [];
  for (const word of ['a', 'b', 'c']) channel.seal(utf8ToBytes(word), () => order.push(word));
  for (const finish of finishers.reverse()) finish();
  await new Promise<void>((resolve) => channel.drain(resolve));
  expect(order).toEqual(['a', 'b', 'c']);
});

test('S1: a proof of a name cannot be turned into a ticket, nor a ticket used at another name', async () => {
  const keys = await generateKeys();
  const [key, device] = [bytesToHex(keys.signing.publicKey), 'ab'.repeat(32)];
  const proof = await proveName(keys, NAME, device);
  const ticket = await issueTicket(keys, NAME, device);
  expect([await checkNameProof(proof, NAME, device), await ticketHolder(ticket, NAME, key)]).toEqual([key, device]);
  expect(await ticketHolder(device + proof.slice(64), NAME, key)).toBeUndefined();
  expect(await ticketHolder(ticket, 'otter-lamp-43', key)).toBeUndefined();
});

test('a key gives the same name in every release', () => {
  const name = machineName({ signing: { publicKey: new Uint8Array(32) } });
  expect(name).toMatchInlineSnapshot(`"panther-fig-23"`);
  expect([name, '../a-b-1', 'a-b-1\n', 'otter-lamp'].map(isMachineName)).toEqual([true, false, false, false]);
});

test('S2: a code is read as people type it', () => {
  const typed = ['42-715-302', '42715302', ' 42 715 302\r\n', '\uFEFF42-715-302', '42–715–302', '４２７１５３０２'];
  expect(new Set(typed.map(parseCode))).toEqual(new Set(['42715302']));
  expect(['', '42-715-30', '42-715-3021', '42-7l5-302'].filter(parseCode)).toEqual([]);
  expect(formatCode(randomCode())).toMatch(/^\d\d-\d{3}-\d{3}$/);
});
