// Parses highlight.js's HTML into runs of plain text, so that no surface has to treat it as markup.

/** The few kinds of token that the surfaces colour differently. */
export type Scope = 'keyword' | 'string' | 'value' | 'deletion' | 'title' | 'comment';

const SCOPES: ReadonlyMap<string, Scope> = new Map(
  Object.entries({
    keyword: ['keyword', 'doctag', 'name', 'selector-tag', 'template-tag'],
    string: ['string', 'regexp', 'addition'],
    value: ['number', 'literal', 'built_in', 'type', 'attr', 'attribute', 'symbol', 'variable'],
    deletion: ['deletion'],
    title: ['title', 'section', 'strong', 'selector-class', 'selector-id'],
    comment: ['comment', 'meta', 'quote'],
  }).flatMap(([scope, names]) => names.map((name) => [name, scope as Scope] as const)),
);
const ESCAPES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', '#x27': "'" };

/** Each line feed is a run of its own. */
export function* parseHighlightRuns(html: string): Generator<{ readonly text: string; readonly scope?: Scope }> {
  const scopes: (Scope | undefined)[] = [];
  for (const [piece, name] of html.matchAll(/<span class="(?:hljs-)?([^" ]*)[^>]*>|<\/span>|\n|[^<\n]+/g)) {
    if (name !== undefined) scopes.push(name === 'subst' ? undefined : (SCOPES.get(name) ?? scopes.at(-1)));
    else if (piece === '</span>') scopes.pop();
    else {
      const text = piece.replace(/&(amp|lt|gt|quot|#x27);/g, (all, entity: string) => ESCAPES[entity] ?? all);
      yield { text, scope: scopes.at(-1) };
    }
  }
}
