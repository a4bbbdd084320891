// Makes untrusted text safe to show, so that it cannot move the cursor, set a title or reorder a line (S5).

/** C0 controls except tab and line feed, DEL, C1, the line and paragraph separators, and bidirectional controls. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for.
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
/** The controls, and every other character that is invisible or looks like a space. */
const INVISIBLES = /(?![\t\n ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** Drops control characters, but keeps tabs and line feeds. */
export function sanitize(text: string): string {
  return text.replace(CONTROLS, '');
}

/** Sanitizes a name or a title, and puts it on one line. */
export function sanitizeLine(text: string): string {
  return sanitize(text).replace(/\s+/g, ' ').trim();
}

/** Spells out each invisible character. Questions use this, since one could change what the user is allowing. */
export function showInvisibles(text: string): string {
  return text.replace(INVISIBLES, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

/** JSON that parses to the same value and is safe to print: `JSON.stringify` leaves C1 and bidi controls raw. */
export function sanitizedJson(value: unknown, indent?: number): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(CONTROLS, escaped);
}
