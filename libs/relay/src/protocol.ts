// The messages and limits of the relay protocol, which docs/internals/relay-protocol.md describes.
import type { Bytes } from '@belay/wire';
import { utf8ToBytes } from '@noble/hashes/utils.js';

/** A Durable Object answers this exact text without waking. */
export const PING = 'ping';
export const PONG = 'pong';
export const PING_INTERVAL_MS = 20_000;

/** Sent to a window: the engine is connected, so the handshake can begin. */
export const HERE = 'here';
/** Sent to a window: the engine is not connected, so wait for `here`. */
export const AWAY = 'away';
/** Sent to an engine, followed by the nonce that it must sign. */
export const CHALLENGE = 'prove';
/** Sent to an engine: it now holds the name, and binary records follow. */
export const READY = 'ready';

/** `take` replaces another engine with the same key. `fill` claims the name only if no other engine is connected. */
export type ClaimMode = 'take' | 'fill';

/**
 * The relay's last message, followed by a DisconnectReason. A WebSocket close reason would arrive late: if a socket has
 * never sent anything, workerd keeps its TCP connection for seconds, and clients report the close only after that.
 */
export const BYE = 'bye';
export type DisconnectReason =
  'engine-away' | 'hung-up' | 'bad-ticket' | 'busy' | 'garbage' | 'name-taken' | 'replaced' | 'redialled';

/** The relay's response to a request to release a name. */
export type ReleaseResult = 'released' | 'in-use' | 'unowned';

/** If an engine's token is rejected, the upgrade fails and this response header holds a TokenError. */
export const TOKEN_ERROR_HEADER = 'belay-denial';
export type TokenError = 'token-missing' | 'token-wrong' | 'token-unset';

/** The token is URL-encoded, so that any characters are valid in the header. */
export const bearerHeader = (token: string): string => `Bearer ${encodeURIComponent(token.trim())}`;

export const MAX_ENGINE_MESSAGE_BYTES = 256 * 1024;
/** The largest message that Noise allows. */
export const MAX_WINDOW_MESSAGE_BYTES = 65_535;
/** Twice the engine's limit on windows, because each window may have a second connection attempt in progress. */
export const MAX_WINDOWS = 2_000;
export const MAX_UNPAIRED_WINDOWS = 8;

/** The one-byte payload of the engine's Noise handshake reply. */
export const HandshakeResult = { welcome: 0, notPaired: 1, revoked: 2 } as const;

export const prologue = (name: string): Bytes => utf8ToBytes(`belay/1 window ${name}`);

/** When no pairing code is active, the engine's answer starts with this byte instead of the number of guesses left. */
export const NO_CODE = 0xff;
/** The engine sends this instead of a ticket when it cannot store the new device. */
export const NOT_SAVED = 'not-saved';
export const MAX_DEVICE_NAME = 64;

/** A guest's first message is the id of its invitation, followed by an offer as in pairing. */
export const INVITATION_BYTES = 16;
export const OFFER_BYTES = 80;
/** Differs from every pairing code, whatever the digits. */
export const guestPassword = (invitation: string, digits: string): string => `guest ${invitation} ${digits}`;
