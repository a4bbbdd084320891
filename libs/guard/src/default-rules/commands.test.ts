// What "always" remembers of a shell command, and what it never covers.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { checkCommand } from './commands.ts';
import type { AlwaysOffer } from './default-verdict.ts';

function offer(command: string): AlwaysOffer | undefined {
  const verdict = checkCommand(command, []);
  return verdict.decision === 'ask' ? verdict.always : undefined;
}
const grantsFor = (...commands: string[]): string[] => commands.flatMap((command) => offer(command)?.grants ?? []);
const allowed = (command: string, grants: string[]): boolean => checkCommand(command, grants).decision === 'allow';

const GRANTS = grantsFor('npm test', 'git status', 'git log', 'ls', 'echo', 'find .', 'npm run build');

test.for([
  ['npm test -- --watch', 'npm test'],
  ['npm run build', 'npm run build'],
  ['ls -la src/*.ts 2>/dev/null', 'ls'],
  ['cd app && git status --short 2>&1 | head', 'cd, git status, head'],
  ['echo "$(pwd)"', 'echo, pwd'],
] as const)('"always" for %s remembers %s', ([command, label]) => {
  expect(offer(command)?.label).toBe(label);
});

test.for([
  'sudo ls',
  'env ls',
  'xargs ls',
  'sh -c ls',
  'node a.js',
  'python3 -c 1',
  'npx vitest',
  'rm a',
  'find . -exec ls {} +',
  'git -c a=b status',
  'unheard-of a',
  'ls | sh',
])('"always" for %s is that exact command', (command) => {
  const grants = grantsFor(command);
  expect([command, `${command} b`, `${command}; ${command}`, 'ls'].map((each) => allowed(each, grants))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test.for(['npm test -- a', '"ls" -l', 'git status && npm test', 'ls $(echo a) "$HOME"', '(ls; ls) | ls # other'])(
  'grants cover %s',
  (command) => expect(allowed(command, GRANTS)).toBe(true),
);

test.for([
  '',
  'npm testing',
  'npm run other',
  './ls',
  '$(echo ls)',
  'ls "unclosed',
  'ls $(if)',
  'ls() { echo; }; ls',
  'for PATH in .; do ls; done',
  'ls >&file',
  'ls \\\n',
  'ls {PATH}>/dev/null',
  'echo $((a = 1))',
  'echo $[a]',
  `echo \${a:=b} \${a@P}`,
  'echo $(< file)',
  'find . $(echo -delete)',
  'find . {-delete,}',
  'find *',
  'find . -del""ete',
  'find . \\-delete',
  "find . $'\\x2ddelete'",
  'git log --output=file',
  'npm test --script-shell=other',
])('grants do not cover %s', (command) => expect(allowed(command, GRANTS)).toBe(false));

const JOINS: readonly ((a: string, b: string) => string)[] = [
  ...['; ', ' && ', ' || ', ' | ', ' |& ', ' & ', '\n'].map((operator) => (a: string, b: string) => a + operator + b),
  (a, b) => `${a}; ls $(${b})`,
  (a, b) => `${a}; ls "x$(${b})"`,
  (a, b) => `${a}; ls <(${b})`,
  (a, b) => `${a}; ls {x,$(${b})}`,
  (a, b) => `${a}; ls [$(${b})]`,
  (a, b) => `${a}; { ${b}; }`,
];
const covered = fc.constantFrom('npm test', 'git status -s', 'ls', 'echo "a; b"');
const uncovered = fc.constantFrom('other', 'ls `other`', 'ls > file', 'ls 2>> file', 'A=1 npm test', 'A=1', 'sudo ls');
const wrappings = fc.array(fc.tuple(fc.constantFrom(...JOINS), covered, fc.boolean()), { maxLength: 5 });

test('a command is covered exactly when all that is chained, piped or substituted in it is', async () => {
  const property = fc.property(covered, uncovered, wrappings, (good, bad, layers) => {
    const build = (core: string): string =>
      layers.reduce((inner, [joined, other, first]) => (first ? joined(inner, other) : joined(other, inner)), core);
    expect([allowed(build(good), GRANTS), allowed(build(bad), GRANTS)]).toEqual([true, false]);
  });
  await fc.assert(property, { numRuns: 1000 });
});

test('whatever a grant covers, real bash runs nothing else and writes no file', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-shell-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const marks = [
    ...' ;&|\n\'"`\\#(){}<>$=,[]!',
    '$(',
    '${',
    '<(',
    "$'",
    '\\\n',
    '\\`',
    '$(other)',
    '`other`',
    ' other',
    'ls ',
  ];
  const tails = await fc.sample(fc.string({ unit: fc.constantFrom(...marks), minLength: 2, maxLength: 10 }), {
    numRuns: 40_000,
  });
  const commands = tails.map((tail) => `ls ${tail}`).filter((each) => each.includes('other') && allowed(each, GRANTS));
  // With no PATH nothing can really run, and bash names each command that it looked for.
  const script = `PATH=/nonexistent; ls() { :; }
    while read -rd "" line; do
      (eval "$line"; wait) </dev/null 2>&1 |
        while read -r said; do [[ $said == *"command not found" ]] && echo "$line"; done
    done`;
  const { stdout } = spawnSync('bash', ['--norc', '-c', script], {
    cwd: folder,
    input: `${['other', ...commands].join('\0')}\0`,
  });
  expect(commands.length).toBeGreaterThan(50);
  expect(stdout.toString()).toBe('other\n');
  expect(readdirSync(folder)).toEqual([]);
});
