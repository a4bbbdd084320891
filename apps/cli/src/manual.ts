// The manual: the package's docs folder. A belay that was copied here over ssh has none.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export const MANUAL: string | undefined = findManual();

export function topics(): string[] {
  return MANUAL ? readdirSync(MANUAL).flatMap((file) => /^(.+)\.md$/.exec(file)?.[1] ?? []) : [];
}

export const pageOn = (topic: string): string => readFileSync(join(MANUAL ?? '', `${topic}.md`), 'utf8').trimEnd();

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

function findManual(): string | undefined {
  try {
    const docs = join(dirname(createRequire(import.meta.url).resolve('belay/package.json')), 'docs');
    return existsSync(docs) ? docs : undefined;
  } catch {
    return undefined;
  }
}
