// Text as pi-tui's Editor is given it. Characters that it would alter or read a meaning into get stand-ins, which are
// Unicode noncharacters of one cell each.

/** It turns tabs into spaces, which would spoil a pasted Makefile. */
export const TAB = '\ufdd0';
/** It takes any text like `[paste #1]` for a folded paste. With this, only real markers have a `#`. */
const HASH = '\ufdd1';
/** The first of a pair that stands for one of these three themselves. */
const ESCAPE = '\ufdd2';

const STAND_INS: Readonly<Record<string, string>> = {
  '\t': TAB,
  '#': HASH,
  [TAB]: `${ESCAPE}\ufdd3`,
  [HASH]: `${ESCAPE}\ufdd4`,
  [ESCAPE]: `${ESCAPE}\ufdd5`,
};
const ORIGINALS = Object.fromEntries(Object.entries(STAND_INS).map(([original, standIn]) => [standIn, original]));

export const toEditor = (text: string): string =>
  text.replace(/[\t#\ufdd0-\ufdd2]/g, (original) => STAND_INS[original] ?? original);

export const fromEditor = (text: string): string =>
  text.replace(/[\ufdd0\ufdd1]|\ufdd2[\ufdd3-\ufdd5]/g, (standIn) => ORIGINALS[standIn] ?? standIn);

/** Of the same width as the Editor's own, and with its tabs still as `TAB`. */
export const forDisplay = (text: string): string => text.replaceAll(HASH, '#');
