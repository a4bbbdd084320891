// Markdown as elements built from marked's tokens. HTML stays text, no image loads, and only web links lead away (S5).
import { decodeEntities, hrefToPath, parsePath, parseWebUrl, sanitize } from '@belay/client';
import type { MarkedToken, Token, Tokens } from 'marked';
import { type ComponentChildren, h, type VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { Code } from './code.tsx';
import { IncrementalLexer } from './lexer.ts';
import { withLongLines } from './long-lines.tsx';
import { PathLink, withPaths } from './paths.tsx';
import { Table } from './table.tsx';
import { usePaced } from './use-paced.ts';

const MAX_DEPTH = 16;
/** The conversation's title is the page's first level. */
const TOP_LEVEL = 2;

export function Markdown({ text }: { readonly text: string }): VNode {
  const [lexer] = useState(() => new IncrementalLexer());
  const shown = usePaced(text);
  return useMemo(() => drawBlocks(lexer.read(shown)), [shown]);
}

function drawBlocks(tokens: readonly MarkedToken[]): VNode {
  const levels = outlineLevels(tokens);
  return (
    <div class="markdown">
      {tokens.map((token, index) => (
        <TopBlock key={index} token={token} level={levels[index] ?? TOP_LEVEL} />
      ))}
    </div>
  );
}

/** The heading level at each token. A reply may start at `###` or skip a level, which would mislead a screen reader. */
function outlineLevels(tokens: readonly MarkedToken[]): number[] {
  let depths: number[] = [];
  return tokens.map((token) => {
    if (token.type === 'heading') depths = [...depths.filter((depth) => depth < token.depth), token.depth];
    return TOP_LEVEL + Math.max(0, depths.length - 1);
  });
}

function TopBlock({ token, level }: { readonly token: MarkedToken; readonly level: number }): ComponentChildren {
  return useMemo(() => draw(token, 0, level), [token, level]);
}

function draw(token: MarkedToken, depth: number, level: number): ComponentChildren {
  if (depth > MAX_DEPTH) return sanitize(token.raw);
  const inner = (tokens: readonly Token[]): ComponentChildren =>
    (tokens as MarkedToken[]).map((each) => draw(each, depth + 1, level));
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p dir="auto">{inner(token.tokens)}</p>;
    case 'heading':
      return h(`h${Math.min(6, token.depth + 1)}`, { dir: 'auto', 'aria-level': level }, inner(token.tokens));
    case 'blockquote':
    case 'strong':
    case 'em':
      return h(token.type, null, inner(token.tokens));
    case 'del':
      // A single tilde nearly always means "about" or the home folder.
      return token.raw.startsWith('~~') ? <del>{inner(token.tokens)}</del> : ['~', inner(token.tokens), '~'];
    case 'hr':
    case 'br':
      return h(token.type, null);
    case 'list':
      return token.ordered ? <ol start={Number(token.start)}>{inner(token.items)}</ol> : <ul>{inner(token.items)}</ul>;
    case 'list_item':
      return <li class={token.task ? 'task' : undefined}>{inner(token.tokens)}</li>;
    case 'checkbox':
      return <input type="checkbox" checked={token.checked} aria-label={token.checked ? 'done' : 'to do'} disabled />;
    case 'table':
      return <Table table={token} draw={inner} />;
    case 'code':
      return <Code text={token.text} language={/^[^\s,{:]*/.exec(token.lang ?? '')?.[0] ?? ''} />;
    case 'codespan':
      return (
        <PathLink path={parsePath(token.text)}>
          <code>{sanitize(token.text)}</code>
        </PathLink>
      );
    case 'link':
      return drawLink(token, inner(token.tokens));
    case 'image':
      return drawLink(token, sanitize(token.text) || 'image');
    case 'escape':
      return sanitize(token.text);
    case 'text':
      return token.tokens ? inner(token.tokens) : withLongLines(sanitize(decodeEntities(token.text)), withPaths);
    case 'html':
      if (token.block) return <p>{withLongLines(sanitize(token.raw.trimEnd()))}</p>;
      return /^<br ?\/?>$/i.test(token.raw) ? <br /> : sanitize(token.raw);
  }
}

/** The host is always shown, so a label cannot lie about where it leads. */
function drawLink({ href, text }: Tokens.Link | Tokens.Image, label: ComponentChildren): VNode {
  const url = parseWebUrl(href);
  if (!url) return <PathLink path={parsePath(hrefToPath(href))}>{label}</PathLink>;
  const plain = text === href && href.startsWith(url.origin) && !url.username;
  return (
    <a href={url.href} title={url.href} target="_blank" rel="noopener noreferrer">
      {label}
      {!plain && <small> ({url.host})</small>}
    </a>
  );
}
