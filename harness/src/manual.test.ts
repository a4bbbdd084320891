// The manual's links lead somewhere, and the files and tests that it names exist.
import { existsSync, globSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { INVARIANTS } from './simulation/invariants.ts';

const ROOT = resolve(import.meta.dirname, '../..');
const PAGES = readdirSync(join(ROOT, 'docs'))
  .filter((file) => file.endsWith('.md'))
  .map((file) => `docs/${file}`);

const prose = (page) => readFileSync(resolve(ROOT, page), 'utf8').replace(/^```.*?^```/gms, '');
const found = (page, pattern) => [...prose(page).matchAll(pattern)].map((match) => match[1]);
const linksOf = (page) => found(page, /\]\(((?!https?:)[^)]+)\)/g);
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, '')
    .replaceAll(' ', '-');

function resolves(page, link) {
  const [file, anchor] = link.split('#');
  const target = file ? resolve(ROOT, dirname(page), file) : resolve(ROOT, page);
  return (
    existsSync(target) &&
    (!anchor ||
      found(target, /^#+ (.+)$/gm)
        .map(anchorOf)
        .includes(anchor))
  );
}

test('every link and anchor in the manual resolves', () => {
  const broken = ['README.md', 'CHANGELOG.md', ...PAGES].flatMap((page) =>
    linksOf(page).flatMap((link) => (resolves(page, link) ? [] : `${page}: ${link}`)),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page', () => {
  expect(linksOf('README.md')).toEqual(expect.arrayContaining(PAGES));
});

test('every test and invariant that is named as a proof exists', () => {
  const names = found('docs/promises.md', /`(?!harness\/)([\w-]+\/[\w/-]+)`/g);
  const filesOf = (name) =>
    name.startsWith('libs/') ? `${name}/src/**/*.test.ts` : `harness/src/{,containers/}${name}.{test,trial}.ts`;
  expect(names).toContain('journeys/main-job');
  expect(names.filter((name) => globSync(filesOf(name), { cwd: ROOT }).length === 0)).toEqual([]);
  expect(new Set(found('docs/promises.md', /invariant\s+`(\w+)`/g))).toEqual(new Set(Object.keys(INVARIANTS)));
});

test("every file on a message's path exists", () => {
  const files = found('docs/architecture.md', /`(?!libs\/)(\w+\/[\w/-]+\.ts)`/g);
  expect(files).toContain('terminal/composer.ts');
  expect(files.filter((file) => !existsSync(join(ROOT, 'libs', file.replace('/', '/src/'))))).toEqual([]);
});
