// The engine's end of accepting an invitation. It is the exchange of pairing, but shares no code or guess with it, and
// can add no paired device.
import { guestPassword, INVITATION_BYTES, NO_CODE, NOT_SAVED, OFFER_BYTES } from '@belay/relay/ends';
import { issueTicket, type Keys, parseCode } from '@belay/secure';
import type { Bytes } from '@belay/wire';
import { bytesToHex, concatBytes } from '@noble/hashes/utils.js';
import type { DeviceHandler, ReplyChannel } from './device-handler.ts';
import type { Guests } from './paired-devices.ts';

/**
 * Every guest gets the ticket for this id. The relay then counts all guests, past and present, as one device, and a
 * full room evicts from the device that has the most sockets.
 */
const GUEST_TICKET_ID = '0'.repeat(64);
const KEY_BYTES = 32;

interface GuestResponderOptions {
  readonly name: string;
  readonly keys: Keys;
  readonly guests: Guests;
}

export const isGuestOffer = (message: Bytes): boolean => message.length === INVITATION_BYTES + OFFER_BYTES;

export function createGuestResponder(options: GuestResponderOptions, replies: ReplyChannel): DeviceHandler {
  const confirmation = Promise.withResolvers<Bytes | undefined>();
  let hasOffer = false;
  const close = (): void => replies.close();
  return {
    receive(bytes): void {
      if (hasOffer) confirmation.resolve(bytes);
      else answer(options, replies, bytes, confirmation.promise).then(close, close);
      hasOffer = true;
    },
    disconnected: () => confirmation.resolve(undefined),
  };
}

async function answer(
  { name, keys, guests }: GuestResponderOptions,
  replies: ReplyChannel,
  first: Bytes,
  confirmation: Promise<Bytes | undefined>,
): Promise<void> {
  const invitation = new TextDecoder().decode(first.subarray(0, INVITATION_BYTES));
  const key = bytesToHex(first.subarray(-KEY_BYTES));
  const guess = guests.spendGuess(invitation, key);
  const digits = guess && parseCode(guess.code);
  if (!guess || !digits) return replies.send(Uint8Array.of(NO_CODE));
  const { answerPairing } = await import('@belay/secure/pairing');
  const offer = first.subarray(INVITATION_BYTES);
  const { message, channel } = await answerPairing(guestPassword(invitation, digits), name, keys, offer);
  replies.send(concatBytes(Uint8Array.of(guess.guesses), message));

  const sealed = await confirmation;
  const guestName = sealed && (await channel.open(sealed));
  if (guestName === undefined) return;
  const ticket = await issueTicket(keys, name, GUEST_TICKET_ID);
  try {
    const isAdmitted = guests.admit(invitation, key, guestName);
    replies.send(isAdmitted ? await channel.seal(ticket) : Uint8Array.of(NO_CODE));
  } catch {
    replies.send(await channel.seal(NOT_SAVED));
  }
}
