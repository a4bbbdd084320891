// The fixed beat on which typed text crosses a relay. It saves messages, and hides the rhythm of the keys (T4).
import type { Clock } from './clock.ts';

export const BEAT_MS = 1_500;
/** Typed text is padded to a multiple of this, so that a message's size does not count the keys of its beat. */
export const PADDING_BYTES = 512;

/** Beats are counted on the clock and not from a key press, whose time they would then reveal. */
export const untilNextBeat = (clock: Clock): number => BEAT_MS - (clock.now() % BEAT_MS);
