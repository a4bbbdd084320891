// Lexes a reply as it grows, going over only its last blocks each time.
import { LONGEST_INLINE } from '@belay/client';
import { Lexer, type MarkedToken, type Token } from 'marked';

/** A later line can still change the block before the last, as when a list goes on after a gap. */
const OPEN_BLOCKS = 3;

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.length <= LONGEST_INLINE) return super.inlineTokens(source, tokens);
    for (const line of source.split(/(?<=\n)/)) {
      tokens.push(...(line.length > LONGEST_INLINE ? [plain(line)] : super.inlineTokens(line)));
    }
    return tokens;
  }
}

const plain = (text: string): MarkedToken => ({ type: 'text', raw: text, text });

export class GrowingMarkdown {
  #finished: MarkedToken[] = [];
  #source = '';

  /** Tokens that cannot change any more keep their identity from one call to the next. */
  read(written: string): readonly MarkedToken[] {
    const text = written.replace(/\r\n?/g, '\n');
    if (!text.startsWith(this.#source)) [this.#finished, this.#source] = [[], ''];
    const rest = text.slice(this.#source.length);
    const tokens = lex(rest);
    // A definition can make a link of text anywhere, so from the first one on nothing is finished.
    if (tokens.some(({ type }) => type === 'def')) return [...lex(text)];
    const done = tokens.slice(0, -OPEN_BLOCKS);
    const source = done.map(({ raw }) => raw).join('');
    // marked does not always hand back the text that it took.
    if (!rest.startsWith(source)) return [...this.#finished, ...tokens];
    this.#finished.push(...done);
    this.#source += source;
    return [...this.#finished, ...tokens.slice(done.length)];
  }
}

function lex(source: string): MarkedToken[] {
  try {
    return new BoundedLexer({ gfm: true }).lex(source) as MarkedToken[];
  } catch {
    // Thousands of nested quotations overflow its stack.
    return [{ type: 'paragraph', raw: source, text: source, tokens: [plain(source)] }];
  }
}
