// Finds and reads the manual's pages. The build puts them in dist/manual, so every copy of belay has them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const MANUAL: string = fileURLToPath(new URL('../manual', import.meta.url));

export const topics = (): string[] => readdirSync(MANUAL).map((file) => file.replace(/\.md$/, ''));

export const pageOn = (topic: string): string => readFileSync(join(MANUAL, `${topic}.md`), 'utf8').trimEnd();

/** Searches the starts of topic names, then the pages' titles, then their headings, and stops at the first hits. */
export function topicsAbout(words: readonly string[]): string[] {
  const matchHeading = (heading: RegExp) => (topic: string) =>
    pageOn(topic).toLowerCase().match(heading)?.join('\n').includes(words.join(' '));
  const matchers = [
    (topic: string) => topic.startsWith(words.join('-')),
    matchHeading(/^# .*/g),
    matchHeading(/^##+ .*/gm),
  ];
  for (const matcher of matchers) {
    const found = topics().filter(matcher);
    if (found.length > 0) return found;
  }
  return [];
}

/** Removes pictures and comments, and turns each link to another page into the command that shows that page. */
export function withoutFiles(page: string): string {
  return page
    .replace(/^(<!--.*-->|!\[.*\))$/gm, '')
    .replace(/\[([^\]]+)\]\(([\w-]+)\.md[^)]*\)/g, '$1 (`belay help $2`)')
    .replace(/\[([^\]]+)\]\([#.][^)]*\)/g, '$1');
}
