// Checks the manual's links, the files and tests that it names, and that `belay help` finds its pages.
import { existsSync, globSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Machine } from './machine.ts';
import { INVARIANTS } from './simulation/invariants.ts';

const ROOT = resolve(import.meta.dirname, '../..');
const PAGES = globSync('docs/**/*.md', { cwd: ROOT });
const TESTING = 'docs/internals/testing.md';
/** Topics that users may know. A merged page keeps the old topics by having them in its title. */
const TOPICS = `agent architecture browser checkpoints commands containers files getting-started install mcp notes
  other-agents performance policy promises protocol relay relay-protocol security self-hosting ssh terminal testing
  typing windows`.split(/\s+/);
const MERGED_INTO = { containers: 'testing', promises: 'testing' };

const readProse = (page) => readFileSync(resolve(ROOT, page), 'utf8').replace(/^```.*?^```/gms, '');
const findAll = (page, pattern) => [...readProse(page).matchAll(pattern)].map((match) => match[1]);
const findLinks = (page) => findAll(page, /\]\(((?!https?:)[^)]+)\)/g);
const toAnchor = (heading) =>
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
      findAll(target, /^#+ (.+)$/gm)
        .map(toAnchor)
        .includes(anchor))
  );
}

function createMachine() {
  const machine = new Machine();
  onTestFinished(() => machine.close());
  return machine;
}

test('every link and anchor in the manual resolves', () => {
  const broken = ['README.md', 'CHANGELOG.md', 'CONTRIBUTING.md', ...PAGES].flatMap((page) =>
    findLinks(page).flatMap((link) => (resolves(page, link) ? [] : `${page}: ${link}`)),
  );
  expect(broken).toEqual([]);
});

test('the README leads to every page', () => {
  expect(findLinks('README.md')).toEqual(expect.arrayContaining(PAGES));
});

test('no two pages have the same name, which is their topic in `belay help`', () => {
  expect(new Set(PAGES.map((page) => basename(page))).size).toBe(PAGES.length);
});

test('every test and invariant that is named as a proof exists', () => {
  const names = findAll(TESTING, /`(?!harness\/|containers\/)([\w-]+\/[\w/-]+)`/g);
  const testGlob = (name) =>
    name.startsWith('libs/') ? `${name}/src/**/*.test.ts` : `harness/src/{,containers/}${name}.{test,trial}.ts`;
  expect(names).toContain('journeys/main-job');
  expect(names.filter((name) => globSync(testGlob(name), { cwd: ROOT }).length === 0)).toEqual([]);
  expect(new Set(findAll(TESTING, /invariant\s+`(\w+)`/g))).toEqual(new Set([...Object.keys(INVARIANTS), 'owners']));
});

test('every file that a walk-through names exists', () => {
  const files = findAll('docs/internals/architecture.md', /`(?!libs\/)(\w+\/[\w/-]+\.ts)`/g);
  expect(files).toContain('terminal/composer/composer.ts');
  const locate = (file) => (file.startsWith('apps/') ? file : join('libs', file.replace('/', '/src/')));
  expect(files.filter((file) => !existsSync(join(ROOT, locate(file))))).toEqual([]);
});

test('`belay help` shows the right page for every topic', async () => {
  const machine = createMachine();
  for (const topic of TOPICS) {
    const page = PAGES.find((path) => basename(path, '.md') === (MERGED_INTO[topic] ?? topic));
    const [title] = readProse(page).split('\n');
    expect((await machine.output(['help', topic])).split('\n')[0], topic).toBe(title);
  }
});

test.for([
  ['relay', 'the browser page (belay help browser)'],
  ['relay', 'The relay protocol (belay help relay-protocol)'],
  ['surfaces', 'these rules (belay help terminal)'],
])('in a terminal, a link on the %s page becomes "%s"', async ([topic, command]) => {
  const screen = createMachine().window(['help', topic], { env: { PAGER: 'cat' } });
  await screen.exited;
  expect(screen.text.replace(/\s+/g, ' ')).toContain(command);
});
