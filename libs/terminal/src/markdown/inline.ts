// Converts inline Markdown to spans. Text is sanitized after parsing, since only then can `&#27;` be an escape (S5).
import { decodeEntities, hrefToPath, MAX_INLINE_LENGTH, parseWebUrl } from '@belay/client';
import { Lexer, type MarkedToken, type Token } from 'marked';
import { markAsPath, markPaths } from '../rows/mark-paths.ts';
import { dim, type Row, span, styled, textOf } from '../rows/row.ts';

const MAYBE_MARKUP = /[\\`*_~[<&]|https?:/;
/** The start of markup that later text could still close. */
const OPENER = /[`[<]|[*~](?! )|(?<![\p{L}\p{N}])_/u;

export function inline(source: string): Row {
  const markup = MAYBE_MARKUP.test(source) && source.length <= MAX_INLINE_LENGTH;
  return markPaths(markup ? spans(Lexer.lexInline(source)) : [span(source)]);
}

/** The length of the prefix of an unfinished line that no later text can restyle. It ends at a space outside markup. */
export function stableLength(source: string): number {
  if (!MAYBE_MARKUP.test(source)) return lastGap(source);
  let offset = 0;
  let stable = 0;
  for (const { type, raw } of Lexer.lexInline(source)) {
    if (type === 'text') {
      const opener = raw.search(OPENER);
      const gap = lastGap(opener < 0 ? raw : raw.slice(0, opener));
      if (gap > 0) stable = offset + gap;
      if (opener >= 0) break;
    }
    offset += raw.length;
  }
  return stable;
}

export function lastGap(text: string): number {
  return text.slice(0, text.lastIndexOf(' ') + 1).trimEnd().length;
}

function spans(tokens: readonly Token[]): Row {
  return (tokens as MarkedToken[]).flatMap((token): Row => {
    switch (token.type) {
      case 'strong':
        return styled(spans(token.tokens), 'bold');
      case 'em':
        return styled(spans(token.tokens), 'italic');
      case 'del':
        // A single tilde nearly always means "about" or the home folder.
        return token.raw.startsWith('~~')
          ? styled(spans(token.tokens), 'struck')
          : [span('~'), ...spans(token.tokens), span('~')];
      case 'codespan':
        return markAsPath([span(token.text, 'cyan')]);
      case 'link':
        return link(spans(token.tokens), token.href);
      case 'image':
        return link([span(token.text || 'image')], token.href);
      case 'escape':
        return [span(token.text)];
      case 'text':
        return [span(decodeEntities(token.text))];
      default:
        return [span(/^<br ?\/?>$/i.test(token.raw) ? ' ' : token.raw)];
    }
  });
}

/** The target is always shown, and only the target can be clicked, so a label cannot lie about where it leads. */
function link(label: Row, href: string): Row {
  const url = parseWebUrl(href);
  const shown = span(href, 'underline');
  const target = url ? [{ ...shown, link: url }] : markAsPath([shown], hrefToPath(href));
  const text = textOf(label);
  if (text === href) return target;
  return href === `mailto:${text}` || href === `http://${text}` ? label : [...label, dim(' ('), ...target, dim(')')];
}
