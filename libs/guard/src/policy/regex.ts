// Translates HushSpec's regular expressions, a subset of RE2, into JavaScript's.

const MAX_BYTES = 2048;
const SPACE = ' \\t\\n\\r\\f\\v';
const NOT_SPACE = '\\0-\\x08\\x0e-\\x1f!-\\u{10ffff}';
const TOKEN = /\\x[0-9a-fA-F]{2}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?.?|\{\d+(?:,\d*)?\}|./gsu;
const ESCAPE_IN_CLASS = /\\x[0-9a-fA-F]{2}|\\.|\]/gsu;
const UNBOUNDED = /^([*+]|\{\d+,\})$/;

/** Throws if HushSpec does not allow the pattern. The error's message gives the reason. */
export function compileRegex(pattern: string): RegExp {
  if (Buffer.byteLength(pattern) > MAX_BYTES) throw new Error(`it is over ${MAX_BYTES} bytes`);
  const [lead = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const tokens = pattern.slice(lead.length).match(TOKEN) ?? [];
  refuseNestedRepeats(tokens);
  const source = tokens.map((token) => translate(token, flags)).join('');
  try {
    return new RegExp(source, flags.includes('i') ? 'iu' : 'u');
  } catch (error) {
    throw new Error((error as Error).message.split(': ').at(-1)?.toLowerCase());
  }
}

function translate(token: string, flags: string): string {
  if (token === '.') return flags.includes('s') ? '[^]' : '[^\\n]';
  if (token === '^' && flags.includes('m')) return '(?<![^\\n])';
  if (token === '$' && flags.includes('m')) return '(?![^\\n])';
  if (token === '\\s' || token === '\\S') return `[${translateEscape(token)}]`;
  if (token.startsWith('\\')) return translateEscape(token);
  if (token.startsWith('(?') && token !== '(?:')
    throw new Error('it has look-around, a named group or a flag after the start');
  if (token.length > 1 && token.startsWith('[')) {
    if (/\[:\w+:\]$/.test(token)) throw new Error('it has a class such as [:alpha:]');
    return `[${token.slice(1, -1).replace(ESCAPE_IN_CLASS, (each) => translateEscape(each === ']' ? '\\]' : each))}]`;
  }
  return /^[{}\]]$/.test(token) ? `\\${token}` : token;
}

function translateEscape(token: string): string {
  if (token === '\\s') return SPACE;
  if (token === '\\S') return NOT_SPACE;
  if (/^\\([tnrfvdDwWbB]|x..)$/.test(token)) return token;
  if (/^\\[^a-zA-Z0-9]$/u.test(token)) return `\\u{${token.codePointAt(1)?.toString(16)}}`;
  throw new Error(`it has ${token}`);
}

function refuseNestedRepeats(tokens: readonly string[]): void {
  /** For each open group, whether it contains an unbounded quantifier. */
  const groups = [false];
  for (const [at, token] of tokens.entries()) {
    if (token.startsWith('(')) groups.push(false);
    const unbounded = token === ')' ? groups.pop() : UNBOUNDED.test(token);
    if (token === ')' && unbounded && UNBOUNDED.test(tokens[at + 1] ?? '')) {
      throw new Error('it has nested repetition, as in (a+)+');
    }
    if (unbounded) groups[groups.length - 1] = true;
  }
}
