// Lexes a reply as it grows, and re-lexes only its last blocks each time.
import { MAX_INLINE_LENGTH } from '@belay/client';
import { Lexer, type MarkedToken, type Token } from 'marked';

/** A later line can still change the block before the last, as when a list goes on after a gap. */
const OPEN_BLOCKS = 3;

class BoundedLexer extends Lexer {
  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    if (source.length <= MAX_INLINE_LENGTH) return super.inlineTokens(source, tokens);
    for (const line of source.split(/(?<=\n)/)) {
      tokens.push(...(line.length > MAX_INLINE_LENGTH ? [plain(line)] : super.inlineTokens(line)));
    }
    return tokens;
  }
}

const plain = (text: string): MarkedToken => ({ type: 'text', raw: text, text });

export class IncrementalLexer {
  #finished: MarkedToken[] = [];
  #source = '';

  /** Tokens that cannot change any more keep their identity from one call to the next. */
  read(written: string): readonly MarkedToken[] {
    const text = written.replace(/\r\n?/g, '\n');
    if (!text.startsWith(this.#source)) [this.#finished, this.#source] = [[], ''];
    const rest = text.slice(this.#source.length);
    const tokens = lex(rest);
    // A link definition can affect text anywhere, so once there is one the whole reply is lexed each time.
    if (tokens.some(({ type }) => type === 'def')) return [...lex(text)];
    const done = tokens.slice(0, -OPEN_BLOCKS);
    const source = done.map(({ raw }) => raw).join('');
    // The `raw` text of marked's tokens does not always add up to its input.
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
    // Thousands of nested block quotes overflow marked's stack.
    return [{ type: 'paragraph', raw: source, text: source, tokens: [plain(source)] }];
  }
}
