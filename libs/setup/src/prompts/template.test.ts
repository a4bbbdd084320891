// biome-ignore-all lint/suspicious/noTemplateCurlyInString: templates have placeholders of this form
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { fillTemplate, findMissingArguments } from './template.ts';

const prompt = (template, more) => ({ template, argumentNames: [], dialect: 'claude', folder: '/skill', ...more });
const fill = (template, argument, more?) =>
  fillTemplate(prompt(template, more), { argument, workspace: '/work', conversation: 'one' });
const textOf = (parts) => parts.map(({ text, command }) => text ?? `<${command}>`).join('');

test.for([
  ['Fix $ARGUMENTS.', '"a b" $& $1', 'Fix "a b" $& $1.'],
  ['$1 then $2, not $3', `"a b" don't`, "a b then don't, not $3"],
  ['$0 then $1', 'a b', 'a then b'],
  ['$ARGUMENTS[1] for $0.50', 'a b', 'b for $0.50'],
  ['$1 costs \\$1 or \\$0, in \\$ARGUMENTS', 'a b', 'a costs $1 or $0, in $ARGUMENTS'],
  ["$1: awk -F':' '{print $0, $2}'", 'a b', "a: awk -F':' '{print $0, $2}'"],
  ["!`awk -v n=$1 '$1 == n'`", 'a', "<awk -v n=a '$1 == n'>"],
  ['!`echo $1 \'\\$1\' "\\$1"`', 'a', '<echo a \'$1\' "\\$1">'],
  ['<!--\n!`a`\n-->\nWrite `` !`b` ``, as in !`c`', '', '<!--\n!`a`\n-->\nWrite `` !`b` ``, as in <c>'],
  ['No placeholder, $HOME.', 'a', 'No placeholder, $HOME.\n\nArguments: a'],
  ['${CLAUDE_SKILL_DIR}/run', '', '/skill/run'],
  ['Say $ARGUMENTS', '!`touch x`', 'Say !`touch x`'],
  ['Now: !`date`, and `wow!` `x`\n```!\na\nb\n```', '', 'Now: <date>, and `wow!` `x`\n<a\nb>'],
])('%j with %j', ([template, argument, text]) => {
  expect(textOf(fill(template, argument))).toBe(text);
});

test('arguments can have names', () => {
  expect(textOf(fill('$from to $to', 'a b', { argumentNames: ['from', 'to'] }))).toBe('a to b');
});

test("Codex's prompts take NAME=value, and run nothing", () => {
  const [template, codex] = ['$FILE: $TITLE costs $$5 !`date`', { dialect: 'codex' }];
  expect(textOf(fill(template, 'FILE=a TITLE="b c"', codex))).toBe('a: b c costs $5 !`date`');
  expect(findMissingArguments(prompt(template, codex), 'FILE=a')).toEqual(['TITLE']);
});

function run(script, argument) {
  const [{ command }] = fill(`\`\`\`!\n${script}\n\`\`\``, argument).filter((part) => 'command' in part);
  return execFileSync('bash', ['-c', command], { encoding: 'utf8' });
}

test.for([
  ...['$ARGUMENTS', '"$ARGUMENTS"', "'$ARGUMENTS'", '"$1"', '$1'].map((place) => `echo ${place}`),
  'echo "$(echo $1)"',
  'echo "$( (echo "$1") )"',
  "# Don't.\necho $1",
  'cat <<< $1',
  'cat <<END\n$ARGUMENTS\nEND',
  "cat <<-'END' | cat\n$1\n\tEND",
  "true <<END\nit's\nEND\necho $1",
])('an argument stays text in %j', (script) => {
  for (const argument of ["it's;$(false)`false`*\\$HOME", '*{a,b}'])
    expect(run(script, argument)).toBe(`${argument}\n`);
});

test('an argument cannot end a here-document, or run where its quoting is unclear', () => {
  expect(run("cat <<'END'\n$ARGUMENTS\nEND", 'a\nEND\necho ran')).toBe('a\n END\necho ran\n');
  expect(run('echo "`echo $1`"', '"$(echo ran)"')).toBe('$(echo ran)\n');
});

test('plain arguments are written into the command, where rules can see them', () => {
  expect(textOf(fill('!`git $ARGUMENTS`', 'push "a b"'))).toBe("<git push 'a b'>");
});
