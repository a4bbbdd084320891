// The device's end of pairing: trades the code that the user types for the engine's keys and a ticket.
import { isMachineName, type Keys, parseCode, ticketHolder } from '@belay/secure';
import { Alarm, type Bytes, type Clock, guestRefusals, type Refusal, relayRefusals } from '@belay/wire';
import { bytesToHex, concatBytes, utf8ToBytes } from '@noble/hashes/utils.js';
import { AWAY, guestPassword, HERE, MAX_DEVICE_NAME, NO_CODE, NOT_SAVED } from '../protocol.ts';
import { relayUrl, windowUrl } from '../urls.ts';
import { type Connect, RelaySocket } from './relay-socket.ts';
import type { Machine } from './window-pipe.ts';

const REPLY_TIMEOUT_MS = 15_000;

export interface PairOptions {
  readonly relay: string;
  readonly name: string;
  readonly keys: Pick<Keys, 'exchange'>;
  readonly deviceName: string;
  /** Set by a guest, whose code is that of this invitation. */
  readonly invitation?: string;
  /** Asks the user for the code. It is called once, after the machine is known to be connected, and has no timeout. */
  askCode(): Promise<string>;
  readonly connect: Connect;
  readonly clock: Clock;
}

const chooseWording = ({ invitation }: PairOptions): typeof guestRefusals | typeof relayRefusals =>
  invitation ? guestRefusals : relayRefusals;

export async function pairThrough(given: PairOptions): Promise<Machine> {
  const options = { ...given, relay: relayUrl(given.relay) };
  const { relay, name, invitation = '' } = options;
  const wording = chooseWording(options);
  if (!isMachineName(name)) throw relayRefusals.badMachineName();
  // This only checks that the engine is connected. A socket held while the user types would use one of the few pairing
  // slots, and might be evicted.
  await withPairingSocket(options, async () => {});
  const [typed, { offerPairing }] = await Promise.all([options.askCode(), import('@belay/secure/pairing')]);
  const code = parseCode(typed);
  if (!code) throw wording.malformedCode();
  const offer = offerPairing(
    invitation ? guestPassword(invitation, code) : code,
    name,
    options.keys.exchange.publicKey,
  );

  return withPairingSocket(options, async (sendAndWait) => {
    const answer = await sendAndWait(concatBytes(utf8ToBytes(invitation), offer.message));
    const guessesLeft = answer[0] ?? 0;
    if (guessesLeft === NO_CODE) throw wording.noCode(name);
    const engine = await offer.finish(answer.subarray(1)).catch(() => {
      throw relayRefusals.tampered(name);
    });
    if (!engine) throw wording.wrongCode(name, guessesLeft);

    const deviceName = [...options.deviceName].slice(0, MAX_DEVICE_NAME).join('');
    const result = await sendAndWait(await engine.channel.seal(deviceName));
    if (result.length === 1 && result[0] === NO_CODE) throw wording.noCode(name);
    const ticket = await engine.channel.open(result);
    if (ticket === NOT_SAVED) throw relayRefusals.pairingNotSaved(name);
    const keys = { exchange: bytesToHex(engine.exchangeKey), signing: bytesToHex(engine.signingKey) };
    if (!ticket || !(await ticketHolder(ticket, name, keys.signing))) throw relayRefusals.tampered(name);
    return { name, relay, keys, ticket };
  });
}

type SendAndWait = (message: Bytes) => Promise<Bytes>;

/** Opens a socket without a ticket, runs `exchange` if the engine is connected, and closes the socket. */
async function withPairingSocket<T>(
  options: PairOptions,
  exchange: (sendAndWait: SendAndWait) => Promise<T>,
): Promise<T> {
  const { connect, clock, relay, name } = options;
  let next = Promise.withResolvers<Bytes | string>();
  const ended = Promise.withResolvers<Refusal>();
  const timeout = new Alarm(clock, () => ended.resolve(relayRefusals.notAnswering(name)));
  const socket = new RelaySocket({
    connect,
    clock,
    relay,
    name,
    url: windowUrl(relay, name),
    message: (message) => next.resolve(message),
    ended: (why, { kind }) => ended.resolve(kind === 'not-a-relay' ? relayRefusals.notARelay(relay, true) : why),
  });
  const receive = (): Promise<Bytes | string> =>
    Promise.race([next.promise, ended.promise.then((why) => Promise.reject(why))]);

  timeout.set(REPLY_TIMEOUT_MS);
  try {
    const greeting = await receive();
    if (greeting === AWAY) throw chooseWording(options).notConnected(name);
    if (greeting !== HERE) throw relayRefusals.notARelay(relay, true);
    return await exchange(async (message) => {
      next = Promise.withResolvers();
      timeout.set(REPLY_TIMEOUT_MS);
      socket.send(message);
      const answer = await receive();
      if (typeof answer === 'string') throw relayRefusals.hungUp(name);
      return answer;
    });
  } finally {
    timeout.clear();
    void socket.close();
  }
}
