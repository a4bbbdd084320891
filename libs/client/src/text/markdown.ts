// The handling of marked's tokens that the terminal and the page share.

/** marked's inline lexer takes quadratic time on some inputs, so it is never given more characters than this. */
export const MAX_INLINE_LENGTH = 2000;

const ENTITIES: Readonly<Record<string, string>> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' };

export const decodeEntities = (text: string): string =>
  text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (all, name: string) => ENTITIES[name] ?? all);

/** Parses an http or https link. No other kind of link is allowed to lead away from belay. */
export const parseWebUrl = (href: string): URL | null => (/^https?:\/\//i.test(href) ? URL.parse(href) : null);

/** Reads any other link as a possible path on the engine's machine. */
export const hrefToPath = (href: string): string => href.replace(/^file:\/\//, '').replaceAll('%20', ' ');
