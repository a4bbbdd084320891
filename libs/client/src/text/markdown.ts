// What every surface does the same way with marked's tokens.

/** The lexer is quadratic on some inputs, so it is never given more than this. */
export const LONGEST_INLINE = 2000;

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };

export const withoutEntities = (text: string): string =>
  text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (all, name: string) => ENTITIES[name] ?? all);

/** The only kind of link that leads away from belay. */
export const webAddress = (href: string): URL | null => (/^https?:\/\//i.test(href) ? URL.parse(href) : null);

/** Any other may name a file on the engine's machine. */
export const linkedPath = (href: string): string => href.replace(/^file:\/\//, '').replaceAll('%20', ' ');
