// Splits streamed text into lines and collects a page of them, in bounded memory however long a line is.

const MAX_PAGE_BYTES = 48 * 1024;

/** True for files from the classic Mac OS, and some spreadsheet exports. */
export function endsLinesWithCr(text: string): boolean {
  return text.includes('\r') && !text.includes('\n');
}

/** Yields in batches, since a promise for each line would make skipping through a large file slow. */
export async function* splitLines(text: AsyncIterable<string>, longest: number): AsyncGenerator<string[]> {
  let start = '';
  let length = 0;
  const add = (piece: string): void => {
    if (start.length <= longest) start += piece.slice(0, longest + 1 - start.length);
    length += piece.length;
  };
  const finish = (): string => {
    const whole = start.replace(/\r$/, '');
    const cut = length > start.length || whole.length > longest;
    const line = cut ? `${start.slice(0, longest).toWellFormed()} [cut: the line has ${length} characters]` : whole;
    start = '';
    length = 0;
    return line;
  };
  for await (const chunk of text) {
    const pieces = chunk.split('\n');
    const unfinished = pieces.pop() ?? '';
    yield pieces.map((piece) => {
      add(piece);
      return finish();
    });
    add(unfinished);
  }
  if (length > 0) yield [finish()];
}

export class Page {
  readonly lines: string[] = [];
  readonly #maxLines: number;
  #bytes = 0;

  constructor(maxLines: number) {
    this.#maxLines = maxLines;
  }

  /** False if the page is full, and the line was not added. */
  add(line: string): boolean {
    this.#bytes += Buffer.byteLength(line) + 1;
    if (this.lines.length === this.#maxLines || this.#bytes > MAX_PAGE_BYTES) return false;
    this.lines.push(line);
    return true;
  }
}

/** Line endings can be mixed. An unchanged line keeps its own, and a new line takes that of the line it replaces. */
export function withLineEnds(replacement: string, replaced: string, nearby: string): string {
  const old = replaced.split('\n').slice(0, -1);
  const endOf = (line: string): string => (line.endsWith('\r') ? '\r\n' : '\n');
  const byText = Map.groupBy(old, (line) => line.replace(/\r$/, ''));
  const lines = replacement.split('\n');
  const last = lines.pop();
  const ended = lines.map((line, index) => {
    const model = byText.get(line)?.shift() ?? old[index] ?? old.at(-1);
    return line + (model === undefined ? nearby : endOf(model));
  });
  return ended.join('') + last;
}
