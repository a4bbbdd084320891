// Encodes a row as text with escape sequences for its styles and hyperlinks.
import { type Row, SGR, type Span } from './row.ts';

const FIRST_COLOUR = 30;

export function encode(row: Row, colour: boolean): string {
  let bytes = '';
  let current = '';
  let address = '';
  for (const part of row) {
    const codes = sgrCodes(part, colour);
    const href = part.link?.href ?? '';
    if (href !== address) bytes += hyperlink(href);
    address = href;
    if (codes !== current) bytes += codes ? `\x1b[${current ? '0;' : ''}${codes}m` : '\x1b[m';
    current = codes;
    bytes += part.text;
  }
  if (address) bytes += hyperlink('');
  return current ? `${bytes}\x1b[m` : bytes;
}

function sgrCodes({ styles }: Span, colour: boolean): string {
  const codes = styles.map((style) => SGR[style]);
  return (colour ? codes : codes.filter((code) => code < FIRST_COLOUR)).join(';');
}

/** OSC 8. An empty address ends a link. */
function hyperlink(address: string): string {
  return `\x1b]8;;${address}\x1b\\`;
}
