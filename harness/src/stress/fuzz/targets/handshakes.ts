// Fuzzes handshakes, name proofs and tickets. Any change to one must cause it to be rejected.
import assert from 'node:assert/strict';
import { prologue } from '@belay/relay/ends';
import {
  checkNameProof,
  generateKeys,
  initiate,
  issueTicket,
  proveName,
  respond,
  ticketHolder,
  webCipher,
} from '@belay/secure';
import { answerPairing, offerPairing } from '@belay/secure/pairing';
import type { Bytes } from '@belay/wire';
import type { Attempt, Target } from '../target.ts';

const NAME = 'otter-lamp-42';
const CODE = '42715302';
const hex = (bytes: Uint8Array): string => Buffer.from(bytes).toString('hex');

/** A valid message, and the function that verifies it. A truthy result means that the message was accepted. */
type Exchange = readonly [good: Bytes, read: (message: Bytes) => Promise<unknown>];

export const target: Target = async (): Promise<Attempt> => {
  const [engine, device] = [await generateKeys(), await generateKeys()];
  const noise = { cipher: webCipher, prologue: prologue(NAME) };
  const call = (): ReturnType<typeof initiate> =>
    initiate({ ...noise, ours: device.exchange }, engine.exchange.publicKey, Uint8Array.of(1));
  const answer = (message: Bytes): ReturnType<typeof respond> => respond({ ...noise, ours: engine.exchange }, message);
  const offer = (): ReturnType<typeof offerPairing> => offerPairing(CODE, NAME, device.exchange.publicKey);

  const exchanges: Record<string, () => Promise<Exchange>> = {
    'first Noise message': async () => [(await call()).message, answer],
    'second Noise message': async () => {
      const { message, finish } = await call();
      return [(await (await answer(message)).reply(Uint8Array.of(0))).message, finish];
    },
    'pairing offer': async () => {
      const { message, finish } = offer();
      return [message, async (heard) => finish((await answerPairing(CODE, NAME, engine, heard)).message)];
    },
    'pairing answer': async () => {
      const { message, finish } = offer();
      return [(await answerPairing(CODE, NAME, engine, message)).message, finish];
    },
    'name proof': async () => [
      Buffer.from(await proveName(engine, NAME, 'nonce'), 'hex'),
      (heard) => checkNameProof(hex(heard), NAME, 'nonce'),
    ],
    ticket: async () => [
      Buffer.from(await issueTicket(engine, NAME, hex(device.exchange.publicKey)), 'hex'),
      (heard) => ticketHolder(hex(heard), NAME, hex(engine.signing.publicKey)),
    ],
  };

  return async (mangler): Promise<string> => {
    const [what, make] = mangler.oneOf(Object.entries(exchanges));
    const [good, read] = await make();
    const heard = mangler.chance(0.1) ? good : mangler.bytes(good);
    const accepted = Boolean(await read(heard).catch(() => false));
    assert.equal(accepted, hex(heard) === hex(good), what);
    return accepted ? 'believed' : 'refused';
  };
};
