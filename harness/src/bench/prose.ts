// Generates Markdown that resembles a coding agent's. It is varied so that no contender can be tuned to it, and the
// same seed always gives the same text.

const WORDS = `the a of to in that is it for on with as this when before after each every only not but so because
  request handler cache index query schema migration worker socket buffer token parser module import test fixture
  build deploy branch commit merge conflict timeout retry error warning config option default value field column
  returns throws reads writes opens closes checks skips keeps drops sends waits fails passes needs calls holds
  stale empty missing nested shared slow large second previous optional concurrent invalid expected unchanged`.split(
  /\s+/,
);

const fenced = (code: string): string => ['```ts', code, '```'].join('\n');

export class Prose {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** Returns exactly `length` ASCII characters, with `ending` as the last paragraph. */
  markdown(length: number, ending: string): string {
    const room = length - ending.length - 2;
    let text = `${this.#sentence()}\n\n`;
    for (let block = this.#block(); text.length + block.length + 2 < room; block = this.#block()) {
      text += `${block}\n\n`;
    }
    while (text.length < room) text += `${this.#words(8)} `;
    return `${text.slice(0, room)}\n\n${ending}`;
  }

  #block(): string {
    const lines = (least: number, line: (index: number) => string): string =>
      Array.from({ length: least + this.#randomBelow(4) }, (_, index) => line(index)).join('\n');
    switch (this.#randomBelow(10)) {
      case 0:
        return `## ${this.#words(3)}`;
      case 1:
        return lines(2, () => `- ${this.#sentence()}`);
      case 2:
        return lines(2, (index) => `${index + 1}. ${this.#sentence()}`);
      case 3:
      case 4:
        return fenced(`function ${this.#name()}(${this.#name()}: string) {\n${lines(2, () => this.#code())}\n}`);
      case 5:
        return `| name | ms | note |\n| --- | --- | --- |\n${lines(2, () => this.#tableRow())}`;
      default:
        return lines(1, () => this.#sentence()).replaceAll('\n', ' ');
    }
  }

  #sentence(): string {
    const marked = [`\`${this.#name()}()\``, `**${this.#words(2)}**`, `src/${this.#name()}.ts`, this.#words(2)];
    return `The ${this.#words(2 + this.#randomBelow(6))} ${marked[this.#randomBelow(4)]} ${this.#words(2 + this.#randomBelow(5))}.`;
  }

  #code(): string {
    return `  const ${this.#name()} = await ${this.#name()}('${this.#words(1)}', ${this.#randomBelow(500)});`;
  }

  #tableRow(): string {
    return `| ${this.#name()} | ${this.#randomBelow(900)} | ${this.#words(3)} |`;
  }

  #name(): string {
    return this.#words(2).replace(/ ./, (gap) => gap.trim().toUpperCase());
  }

  #words(count: number): string {
    return Array.from({ length: count }, () => WORDS[this.#randomBelow(WORDS.length)]).join(' ');
  }

  #randomBelow(bound: number): number {
    this.#state = (Math.imul(this.#state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * bound);
  }
}
