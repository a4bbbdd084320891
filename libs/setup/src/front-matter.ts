// Reads YAML front matter as people write it. Each key is parsed alone, and a value that is not YAML is taken as text.

const BLOCK = /^\s*---[ \t]*\n((?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|$)/;
const KEY = /^["']?([A-Za-z][\w-]*)["']?[ \t]*:(?!\/\/)/;
/** Unquoted prose such as "Fixes issue #12", in which YAML would see a comment. */
const PROSE_WITH_HASH = /^[^"'>|#\s][^#\s]* [^#]+ #\S/;
const COMMENT = /[ \t]#.*/g;
const FLAGS: Readonly<Record<string, boolean>> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

interface Field {
  readonly key: string;
  /** The value as it was written, and as YAML reads it. The second is undefined if it is not valid YAML. */
  readonly written: string;
  readonly parsed: unknown;
}

/** Keys match in any letter case, and with or without `-` and `_`. */
export class FrontMatter {
  /** The text after the front matter. */
  readonly body: string;
  readonly #fields: ReadonlyMap<string, Field>;

  constructor(body: string, fields: readonly Field[]) {
    this.body = body.trim();
    this.#fields = new Map(fields.map((field) => [normalize(field.key), field]));
  }

  /** Undefined if the key is missing or empty. A hint such as `[message]` is text, and not a list. */
  text(key: string): string | undefined {
    const { parsed, written = '' } = this.#fields.get(normalize(key)) ?? {};
    const isYaml = typeof parsed === 'string' && !PROSE_WITH_HASH.test(written);
    return (isYaml ? parsed : unquote(written.replace(/\n\s*/g, ' '))).trim() || undefined;
  }

  /** Takes a YAML list, or items separated by commas. With `bySpace`, spaces separate items too. */
  list(key: string, { bySpace = false } = {}): string[] | undefined {
    const field = this.#fields.get(normalize(key));
    if (!field?.written || field.parsed === '') return undefined;
    const { parsed, written } = field;
    const items = Array.isArray(parsed) && parsed.every((item) => typeof item === 'string') ? parsed : undefined;
    const bare = written.replace(COMMENT, '').trim();
    const text = typeof parsed === 'string' ? parsed : bare.replace(/^\[(.*)\]$/s, '$1').replace(/^[ \t]*- /gm, '');
    return (items ?? [text]).flatMap((item) => splitOutsideBrackets(item, bySpace ? /[,\s]/ : /[,\n]/));
  }

  flag(key: string): boolean | undefined {
    const text = this.text(key)?.toLowerCase() ?? '';
    return Object.hasOwn(FLAGS, text) ? FLAGS[text] : undefined;
  }

  /** The keys, as they were written, that are not among `known`. */
  otherKeys(known: readonly string[]): string[] {
    const names = known.map(normalize);
    return [...this.#fields].flatMap(([name, { key }]) => (names.includes(name) ? [] : key));
  }
}

/** `text` must have LF line ends. The YAML parser is loaded only for a file that has front matter. */
export async function parseFrontMatter(text: string): Promise<FrontMatter> {
  const [block, header] = BLOCK.exec(text) ?? [];
  const sources = header ? splitFields(header) : [];
  // Two rules with prose between them are Markdown.
  if (!block || (sources.length === 0 && header?.replace(/^#.*/gm, '').trim())) return new FrontMatter(text, []);
  const { parseYamlValue } = await import('./yaml-value.ts');
  const fields = sources.map(
    ({ key, value }): Field => ({ key, written: value.trim(), parsed: parseYamlValue(value) }),
  );
  return new FrontMatter(text.slice(block.length), fields);
}

function splitFields(header: string): { key: string; value: string }[] {
  const fields: { key: string; value: string }[] = [];
  // A generated description has examples whose lines, such as `user: ...`, look like keys.
  let isInExample = false;
  for (const line of header.split('\n')) {
    const [start, key] = (!isInExample && KEY.exec(line)) || [];
    const last = fields.at(-1);
    if (start && key) fields.push({ key, value: line.slice(start.length) });
    else if (last && !line.startsWith('#')) last.value += `\n${line}`;
    if (line.includes('example>')) isInExample = /<example>\s*$/.test(line) && header.includes('</example>');
  }
  return fields;
}

/** Keeps `Bash(git add, git commit)` and `*.{ts,tsx}` whole. */
function splitOutsideBrackets(text: string, separator: RegExp): string[] {
  const items = [''];
  let depth = 0;
  for (const character of text) {
    if ('({'.includes(character)) depth++;
    if (')}'.includes(character)) depth = Math.max(0, depth - 1);
    if (depth === 0 && separator.test(character)) items.push('');
    else items[items.length - 1] += character;
  }
  return items.map((item) => unquote(item.trim())).filter(Boolean);
}

const normalize = (key: string): string => key.toLowerCase().replace(/[-_]/g, '');

const unquote = (text: string): string => text.replace(/^(["'])(.*)\1$/s, '$2');
