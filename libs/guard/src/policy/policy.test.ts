// Policy files: what is refused and on which line, what they extend, and how they are edited.
import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatPolicy, TestGuard } from '../testing.ts';
import { addRule } from './edit.ts';
import { loadPolicy } from './load.ts';
import { PRESET_NAMES, presetText } from './presets.ts';
import { compileRegex } from './regex.ts';
import { Revision } from './revision.ts';

const HEAD = 'hushspec: "1.0.0"\n';
const load = (text, scope = 'machine' as const) => loadPolicy('/nowhere/policy.yaml', scope, text);
const lines = (diagnostics) => diagnostics.map(({ line, text }) => `${line}: ${text}`).join('\n');

test.each([
  ['', /^1: hushspec must give the version/],
  ['hushspec: 0.1', /^1: hushspec must give the version/],
  ['hushspec: "1.1.0"', /^1: hushspec must give/],
  [`${HEAD}rules:\n  egress:\n    alow: [a]`, /^4: rules.egress.alow is not a key; use enabled, allow, block, default/],
  [`${HEAD}rules:\n  egress:\n    enabled: yes`, /^4: rules.egress.enabled must be true or false/],
  [`${HEAD}rules:\n  egress:\n\tallow: []`, /^4: YAML is indented with spaces/],
  [`${HEAD}rules:\n  egress: {}\n  egress: {}`, /^4: egress appears twice/],
  [`${HEAD}rules:\n  forbidden_paths:\n    patterns:\n      - **/.env`, /^5: .*in quotes/],
  [`${HEAD}rules:\n  shell_commands:\n    forbidden_patterns:\n      - a\n      - "\\s"`, /^6: .*single quotes/],
  [
    `${HEAD}rules:\n  shell_commands:\n    forbidden_patterns:\n      - a\n      - (a+)+`,
    /^6: .*\[1\] .*has nested repetition/,
  ],
  ['hushspec:\u00a0"1.0.0"\nname: a', /^1: this line has a no-break space/],
  [`${HEAD}rules:\n\u00a0\u00a0egress: {}`, /^3: this line has a no-break space/],
  ['# a\rhushspec: "1.0.0"\rnmae: a', /^3: nmae is not a key/],
  [`${HEAD}---\n${HEAD}`, /^2: a policy is one YAML document/],
  [`${HEAD}\nextends: https://example.invalid/p.yaml`, /^3: .*does not download policies/],
  [`${HEAD}extends: hushspec:default`, /^2: .*presets are careful/],
  [`${HEAD}extends: policy.yaml`, /^2: .*circle/],
  [`${HEAD}name: ${'['.repeat(20_000)}`, /^2: this is not YAML/],
])('bad policy %# is refused with its line', (text, expected) => {
  expect(lines(load(text).errors)).toMatch(expected);
});

test.each(PRESET_NAMES)('the %s preset is clean, and reads the same with a BOM and CRLF', (name) => {
  const fixture = new TestGuard();
  fixture.file('saved.yaml', `\ufeff${presetText(name)?.replaceAll('\n', '\r\n')}`);
  const { errors, unenforced, rules } = loadPolicy(fixture.at('saved.yaml'), 'machine');
  expect([errors, unenforced, rules]).toEqual([[], [], load(presetText(name)).rules]);
});

test('a rule that cannot be enforced is named with its line', () => {
  const rules = '  computer_use: {enabled: true}\n  egress:\n    when: {}\n  path_allowlist: {read: [a]}\n';
  expect(lines(load(`${HEAD}rules:\n${rules}extensions: {posture: {}}`).unenforced)).toMatch(
    /^3: .*computer_use is not enf.*\n5: rules.egress.when is not eval.*\n6: .*enabled: true.*\n7: extensions.posture/,
  );
});

test('an edit to a base applies from the next call, and a base that is a pipe stops tools at once', async () => {
  const fixture = new TestGuard();
  fixture.file('../base.yaml', formatPolicy({}));
  fixture.file(fixture.home.policy, `${HEAD}extends: ../base`);
  expect(await fixture.read('a')).toBe('allow default.read');
  fixture.file('../base.yaml', formatPolicy({ tool_access: { block: ['read'] } }));
  expect(await fixture.read('a')).toBe('deny tool_access.block');
  expect(await fixture.write('../base.yaml')).toBe('ask guard.own_files');
  execFileSync('mkfifo', [fixture.at('pipe')]);
  fixture.file(fixture.home.policy, `${HEAD}extends: ../app/pipe`);
  expect(await fixture.write('a')).toBe('deny policy.invalid');
});

test.each([
  ['(?i)api[_-]?key', 'API-KEY', true],
  ['a$', 'a\n', false],
  ['(?m)^b$', 'a\nb\nc', true],
  ['a.b', 'a\rb', true],
  ['a.b', 'a\nb', false],
  ['(?s)^a.b$', 'a\nb', true],
  ['^.$', '🦊', true],
  ['\\s', '\u00a0', false],
  ['^[\\S]\\S$', '\u00a0\u00a0', true],
  ['[\\s_-]\\-\\"{', ' -"{', true],
])('%s on %j is %s', (pattern, text, matches) => {
  expect(compileRegex(pattern).test(text)).toBe(matches);
});

test.each(['(?=a)', '(a)\\1', '(?<n>a)', 'a(?i)b', '\\p{L}', '\\Aa', '((a*)b)*', 'a++', '[a', 'a'.repeat(2049)])(
  'pattern %# is outside the profile',
  (pattern) => expect(() => compileRegex(pattern)).toThrow(),
);

test('adding a rule changes nothing but its own line, whatever the line ends', () => {
  for (const end of ['\n', '\r\n']) {
    const text = presetText('unattended')?.replaceAll('\n', end) ?? '';
    const after = addRule(text, load(text).rules, 'egress.allow', ['pypi.org', 'github.com']);
    expect(after).toBe(text.replace(`    default: block`, `      - pypi.org${end}    default: block`));
  }
});

test('adding a ban keeps those that were inherited, and bans nothing else', () => {
  const text = `${HEAD}extends: careful\n`;
  const { patterns = [] } = load(text).rules.forbidden_paths ?? {};
  const after = load(addRule(text, load(text).rules, 'forbidden_paths', ['**/x']));
  expect(after.rules.forbidden_paths?.patterns).toEqual([...patterns, '**/x']);
  expect(load(addRule(HEAD, {}, 'egress.block', ['a.example'])).rules.egress?.default).toBe('allow');
});

test('a folder that is added covers what is in it, and the file keeps its link and its mode', () => {
  const fixture = new TestGuard();
  for (const path of ['secrets/a', 'key.pem', 'shared.yaml']) fixture.file(path, HEAD);
  chmodSync(fixture.at('shared.yaml'), 0o664);
  const path = fixture.home.policy;
  symlinkSync(fixture.at('shared.yaml'), path);
  Revision.withRule({ path, scope: 'machine' }, 'forbidden_paths', ['secrets', 'key.pem'], fixture.roots).save();
  expect(loadPolicy(path, 'machine').rules.forbidden_paths?.patterns).toEqual(['secrets/', 'key.pem']);
  expect([lstatSync(path).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o664]);
});

test.each(['https://a.example', 'a.example:443', 'a.example,b.example', 'a.example b.example'])(
  'the host %s is named, since it matches nothing',
  (host) => expect(lines(load(formatPolicy({ egress: { block: [host] } })).unenforced)).toContain('matches nothing'),
);

test("a tool's name in the wrong letter case is named, since it matches nothing", () => {
  const diagnostics = (block) => lines(load(formatPolicy({ tool_access: { block } })).unenforced);
  expect([diagnostics(['Bash']), diagnostics(['Bash', 'bash'])]).toEqual([
    expect.stringContaining('Bash does not match'),
    '',
  ]);
});
