// Escapes text for pi-tui's Editor. Characters that the Editor would alter or interpret are replaced by Unicode
// noncharacters, which are one cell wide.

/** The Editor turns tabs into spaces, which would break a pasted Makefile. */
export const TAB = '\ufdd0';
/** The Editor treats any text like `[paste #1]` as a folded paste. Escaping `#` leaves it only in real markers. */
const HASH = '\ufdd1';
/** Starts a pair that escapes a literal occurrence of one of these three noncharacters. */
const ESCAPE = '\ufdd2';

const ESCAPES: Readonly<Record<string, string>> = {
  '\t': TAB,
  '#': HASH,
  [TAB]: `${ESCAPE}\ufdd3`,
  [HASH]: `${ESCAPE}\ufdd4`,
  [ESCAPE]: `${ESCAPE}\ufdd5`,
};
const ORIGINALS = Object.fromEntries(Object.entries(ESCAPES).map(([original, escaped]) => [escaped, original]));

export const toEditor = (text: string): string =>
  text.replace(/[\t#\ufdd0-\ufdd2]/g, (original) => ESCAPES[original] ?? original);

export const fromEditor = (text: string): string =>
  text.replace(/[\ufdd0\ufdd1]|\ufdd2[\ufdd3-\ufdd5]/g, (escaped) => ORIGINALS[escaped] ?? escaped);

/** Restores `#` for drawing, without changing the width. Tabs stay as `TAB`. */
export const forDisplay = (text: string): string => text.replaceAll(HASH, '#');
