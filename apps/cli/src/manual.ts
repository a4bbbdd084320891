// The manual, which the build puts beside the chunks so that it goes wherever they do.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const MANUAL: string = fileURLToPath(new URL('../manual', import.meta.url));

export const topics = (): string[] => readdirSync(MANUAL).map((file) => file.replace(/\.md$/, ''));

export const pageOn = (topic: string): string => readFileSync(join(MANUAL, `${topic}.md`), 'utf8').trimEnd();

/** The pages that some words may mean: by the start of their names, or else by their titles, or else their headings. */
export function topicsAbout(words: readonly string[]): string[] {
  const mention = (heading: RegExp) => (topic: string) =>
    pageOn(topic).toLowerCase().match(heading)?.join('\n').includes(words.join(' '));
  const ways = [(topic: string) => topic.startsWith(words.join('-')), mention(/^# .*/g), mention(/^##+ .*/gm)];
  for (const way of ways) {
    const found = topics().filter(way);
    if (found.length > 0) return found;
  }
  return [];
}

/** For a terminal, where there are no pictures, and a link to another page is a command. */
export function withoutFiles(page: string): string {
  return page
    .replace(/^(<!--.*-->|!\[.*\))$/gm, '')
    .replace(/\[([^\]]+)\]\(([\w-]+)\.md[^)]*\)/g, '$1 (`belay help $2`)')
    .replace(/\[([^\]]+)\]\([#.][^)]*\)/g, '$1');
}
