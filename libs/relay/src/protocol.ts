// The words and limits that the relay and its two ends agree on. See docs/internals/relay-protocol.md.
import type { Bytes } from '@belay/wire';
import { utf8ToBytes } from '@noble/hashes/utils.js';

/** A Durable Object answers this exact text without waking. */
export const PING = 'ping';
export const PONG = 'pong';
export const PING_EVERY_MS = 20_000;

/** To a window: the engine is connected, so begin. */
export const HERE = 'here';
/** To a window: wait for `here`. */
export const AWAY = 'away';
/** To an engine, followed by what it must sign. */
export const CHALLENGE = 'prove';
/** To an engine: the name is its own, and records follow. */
export const READY = 'ready';

/** A claim either takes the name from another engine with the same key, or only fills a vacancy. */
export type Manner = 'take' | 'fill';

/**
 * The relay's last word, followed by a dismissal. A close reason would come late: workerd keeps the TCP connection
 * of a socket that has never spoken for seconds after closing it, and clients report nothing until that ends.
 */
export const BYE = 'bye';
export type Dismissal =
  'engine-away' | 'hung-up' | 'bad-ticket' | 'busy' | 'garbage' | 'name-taken' | 'replaced' | 'redialled';

/** The only word to an operator who asks to free a name. */
export type Release = 'released' | 'in-use' | 'unowned';

/** An engine that may not register gets no socket, and one of these in this header of the response. */
export const DENIAL_HEADER = 'belay-denial';
export type Denial = 'token-missing' | 'token-wrong' | 'token-unset';

/** Encoded, so that any token fits in a header. */
export const bearer = (token: string): string => `Bearer ${encodeURIComponent(token.trim())}`;

export const MAX_TRUNK_BYTES = 256 * 1024;
/** Noise's own limit. */
export const MAX_WINDOW_BYTES = 65_535;
/** Twice the engine's limit on windows, since each may have a second dial beside it. */
export const MAX_WINDOWS = 2_000;
export const MAX_STRANGERS = 8;

/** The one byte of payload in Noise's second message. */
export const Verdict = { welcome: 0, notPaired: 1, revoked: 2 } as const;

export const prologue = (name: string): Bytes => utf8ToBytes(`belay/1 window ${name}`);

/** Begins the engine's answer to a pairing offer, in place of the number of guesses left. */
export const NO_CODE = 0xff;
/** What the engine seals at the end of a pairing, in place of a ticket. */
export const NOT_SAVED = 'not-saved';
export const MAX_DEVICE_NAME = 64;
