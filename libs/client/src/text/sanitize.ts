// Keeps other people's text as text: nothing in it can move the cursor, set a title or reorder a line.

/** C0 but tab and line feed, DEL, C1, line and paragraph separators, and every bidirectional control. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for.
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;
/** What a reader cannot see or tell from a space, too. */
const INVISIBLES = /(?![\t\n ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}]/gu;

/** For reading: drops controls and keeps tabs and line feeds. */
export function sanitize(text: string): string {
  return text.replace(CONTROLS, '');
}

/** For a name or a title: inert, and on one line. */
export function sanitizeLine(text: string): string {
  return sanitize(text).replace(/\s+/g, ' ').trim();
}

/** For a question, where a hidden character could change what is being allowed: spells each one out. */
export function revealed(text: string): string {
  return text.replace(INVISIBLES, (character) => {
    const code = character.codePointAt(0) ?? 0;
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

/** JSON that parses to the same value and is safe to print: `JSON.stringify` leaves C1 and bidi controls raw. */
export function inertJson(value: unknown, indent?: number): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(CONTROLS, escaped);
}
