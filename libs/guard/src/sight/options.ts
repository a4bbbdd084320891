// Tells a program's operands from its options and their values.

export class Arguments {
  readonly operands: string[] = [];
  readonly #options: [name: string, value: string | undefined][] = [];

  /** `valued` matches the options whose value is the next word. */
  constructor(words: readonly string[], valued?: RegExp) {
    const rest = words.values();
    for (const word of rest) {
      const [, name, value] = /^(--[^=]+)=(.*)$/s.exec(word) ?? [];
      if (word === '--') this.operands.push(...rest);
      else if (name) this.#options.push([name, value]);
      else if (word.startsWith('-')) this.#options.push([word, valued?.test(word) ? rest.next().value : undefined]);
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
