// Splits a program's arguments into operands, options and the options' values.

const MAX_COMBINED_OPTIONS = 16;

/** The options of curl and wget that take a value which is not a host. */
export const FETCH_OPTION = {
  curl: anyOf(
    '-[a-zA-Z]*[AbcCdDeEFHKmorTuwX]',
    '--(output.*|data.*|header|request|user.*|form|json|cookie.*|ca-?cert.*|cert|key|config|upload-file|unix-socket)',
    '--(referer|write-out|dump-header|.*max-time|.*-timeout|limit-rate)',
  ),
  wget: anyOf(
    '-[a-zA-Z]*[aAeiIlOoPRtTUwX]',
    '--(output.*|directory-prefix|post-.*|header|user.*|(load|save)-cookies|ca-cert.*|config|referer|.*timeout|wait)',
    '--limit-rate',
  ),
};

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(`^(${patterns.join('|')})$`);
}

export class ProgramArguments {
  readonly operands: string[] = [];
  readonly #options: [name: string, value: string | undefined][] = [];

  /** `valueOption` matches the options that take a value. */
  constructor(words: readonly string[], valueOption?: RegExp) {
    const rest = words.values();
    for (const word of rest) {
      const [name, value] = /^(--[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? splitAttachedValue(word, valueOption);
      if (word === '--') this.operands.push(...rest);
      else if (name) this.#options.push([name, value]);
      else if (word.startsWith('-'))
        this.#options.push([word, valueOption?.test(word) ? rest.next().value : undefined]);
      else this.operands.push(word);
    }
  }

  has(option: RegExp): boolean {
    return this.#options.some(([name]) => option.test(name));
  }

  valuesOf(option: RegExp): string[] {
    return this.#options.flatMap(([name, value]) => (option.test(name) ? (value ?? []) : []));
  }
}

/** Splits `-sofile` into `-so` and the value `file`. Returns an empty list if the word has no attached value. */
function splitAttachedValue(word: string, valueOption: RegExp | undefined): string[] {
  for (let end = 2; word[1] !== '-' && end < Math.min(word.length, MAX_COMBINED_OPTIONS); end++) {
    if (valueOption?.test(word.slice(0, end))) return [word.slice(0, end), word.slice(end)];
  }
  return [];
}
