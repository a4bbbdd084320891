// A row as the bytes that draw it.
import { type Row, SGR, type Span } from './row.ts';

const FIRST_COLOUR = 30;

export function encode(row: Row, colour: boolean): string {
  let bytes = '';
  let current = '';
  let address = '';
  for (const part of row) {
    const codes = codesOf(part, colour);
    const href = part.link?.href ?? '';
    if (href !== address) bytes += linkTo(href);
    address = href;
    if (codes !== current) bytes += codes ? `\x1b[${current ? '0;' : ''}${codes}m` : '\x1b[m';
    current = codes;
    bytes += part.text;
  }
  if (address) bytes += linkTo('');
  return current ? `${bytes}\x1b[m` : bytes;
}

function codesOf({ styles }: Span, colour: boolean): string {
  const codes = styles.map((style) => SGR[style]);
  return (colour ? codes : codes.filter((code) => code < FIRST_COLOUR)).join(';');
}

/** OSC 8. An empty address ends a link. */
function linkTo(address: string): string {
  return `\x1b]8;;${address}\x1b\\`;
}
