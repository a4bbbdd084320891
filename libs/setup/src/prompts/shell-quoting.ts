// Puts values into a shell command so that the shell takes them as text, however their place is quoted.

/** `quoted document` is a here-document whose delimiter is quoted, so that nothing in it is expanded. */
type Quoting = 'none' | "'" | '"' | 'document' | 'quoted document';

interface Place {
  readonly quoting: Quoting;
  /** Matches the line that ends a here-document. */
  readonly end?: RegExp;
}

export interface ShellValue {
  /** How many characters of the command it replaces. */
  readonly length: number;
  readonly text: string;
  /** What it stands for outside quotes. */
  readonly words: readonly string[];
  /** The command has `text` after a backslash, which is removed wherever the shell would not remove it. */
  readonly isEscaped?: true;
}

const DOCUMENT = /^<<-?[ \t]*(['"\\]?)([A-Za-z_][\w-]*)['"]?/;
const SPECIAL = /[$`'"\\\n;&|<>()]/;
const PLAIN_WORD = /^[\w./:@+-]+$/;

/**
 * `values` are keyed by their position in the command. One with a character that could start a command goes in through
 * a variable, so that it cannot run even where the quoting is misjudged.
 */
export function insertValues(command: string, values: ReadonlyMap<number, ShellValue>): string {
  const variables: string[] = [];
  const quote = (text: string, { quoting, end }: Place): string => {
    if (quoting === 'quoted document')
      return text.replace(/.+/g, (line) => (end?.test(`\n${line}`) ? ` ${line}` : line));
    if (!SPECIAL.test(text)) return quoting !== 'none' || PLAIN_WORD.test(text) ? text : `'${text}'`;
    if (!variables.includes(text)) variables.push(text);
    const variable = `\${argument${variables.indexOf(text) + 1}}`;
    return quoting === 'none' ? `"${variable}"` : quoting === "'" ? `'"${variable}"'` : variable;
  };
  const reader = new QuotingReader();
  let filled = '';
  for (let at = 0; at < command.length; ) {
    const { place } = reader;
    const value = values.get(at);
    const length = value?.length ?? reader.read(command, at);
    const words = place.quoting === 'none' ? value?.words : value && [value.text];
    const written = command.slice(at, at + length);
    if (value?.isEscaped) filled += place.quoting === "'" || place.quoting === 'quoted document' ? value.text : written;
    else filled += words?.map((word) => quote(word, place)).join(' ') ?? written;
    at += length;
  }
  const assignments = variables.map((text, index) => `argument${index + 1}='${text.replaceAll("'", "'\\''")}'\n`);
  return assignments.join('') + filled;
}

class QuotingReader {
  readonly #open: Place[] = [];
  /** The here-documents that begin on the next line. */
  readonly #waiting: Place[] = [];

  get place(): Place {
    return this.#open.at(-1) ?? { quoting: 'none' };
  }

  /** Takes in the token at this position, and returns its length. */
  read(command: string, at: number): number {
    const { quoting, end } = this.place;
    const rest = command.slice(at);
    const closer = end?.exec(rest)?.[0] ?? (rest[0] === (quoting === 'none' ? ')' : quoting) ? rest[0] : undefined);
    if (closer) {
      this.#open.pop();
      return closer.length;
    }
    if (quoting === "'" || quoting === 'quoted document') return 1;
    if (rest[0] === '\\') return 2;
    if (rest.startsWith('$(')) return this.#enter('none', 2);
    return quoting === 'none' ? this.#readUnquoted(rest, command[at - 1] ?? ' ') : 1;
  }

  #readUnquoted(rest: string, previous: string): number {
    const [first] = rest;
    if (first === '"' || first === "'") return this.#enter(first, 1);
    if (first === '(') return this.#enter('none', 1);
    if (first === '#' && /\s/.test(previous)) return rest.search(/\n|$/);
    if (first === '\n') this.#open.push(...this.#waiting.splice(0).reverse());
    const [start, isQuoted, delimiter] = (previous !== '<' && DOCUMENT.exec(rest)) || [];
    if (!start) return 1;
    const end = new RegExp(String.raw`^\n\t*${delimiter}(?=\n|$)`);
    this.#waiting.push({ quoting: isQuoted ? 'quoted document' : 'document', end });
    return start.length;
  }

  #enter(quoting: Quoting, length: number): number {
    this.#open.push({ quoting });
    return length;
  }
}
