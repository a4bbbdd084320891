import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { findSetupRoots } from '@belay/setup';
import { expect, test } from 'vitest';
import { createPathJudge } from '../policy/for-sandbox.ts';
import { summarize, TestGuard } from '../testing.ts';
import { findSettingsFiles } from './find.ts';
import { loadSettings } from './load.ts';

const SHARED = '.claude/settings.json';

function withRules(permissions: object, file = SHARED): TestGuard {
  const guard = new TestGuard();
  guard.file(file, JSON.stringify({ permissions }));
  return guard;
}

const isDenied = (verdict: string): boolean => verdict.startsWith('deny permissions.deny');

test.for([
  ['./.env', ['.env', 'api/.env', '.ENV'], ['.env.example', '../.env']],
  ['./.env.*', ['.env.local'], ['.env']],
  ['*.pem', ['a.pem', 'deep/er/b.pem'], ['a.pem.txt']],
  ['secrets/**', ['secrets/a', 'vendor/secrets/b/c'], ['secrets.md']],
  ['./build', ['build', 'build/out/a.js'], ['builder']],
  ['src/config/**', ['src/config/a'], ['vendor/src/config/a']],
  ['/docs/*.md', ['docs/a.md'], ['docs/b/a.md', 'x/docs/a.md']],
  ['~/.ssh/**', ['../.ssh/id'], ['.ssh/id']],
  ['//etc/**', ['/etc/hosts'], ['etc/hosts']],
  ['//**/.env', ['/srv/.env', '.env'], ['/srv/env']],
  ['../other/**', ['../other/a'], ['other/a']],
  ['./Finance (2024)/**', ['Finance (2024)/a'], ['Finance/a']],
  ['./app/[id]/key', ['app/[id]/key', 'app/i/key'], ['app/x/key']],
] as const)('Read(%s) is a gitignore pattern', async ([pattern, denied, others]) => {
  const guard = withRules({ deny: [`Read(${pattern})`] });
  for (const path of denied) {
    expect(await guard.read(path), path).toBe(`deny permissions.deny Read(${pattern}) in ${SHARED}`);
    expect(isDenied(await guard.write(path)), path).toBe(true);
  }
  for (const path of others) expect(isDenied(await guard.read(path)), path).toBe(false);
});

test("in the user's file, /path starts from its own folder and ./path from the workspace", async () => {
  const guard = withRules({ deny: ['Read(/notes/**)', 'Read(./key)'] }, '../.claude/settings.json');
  expect(await guard.read('../.claude/notes/a')).toBe(
    'deny permissions.deny Read(/notes/**) in ~/.claude/settings.json',
  );
  expect(await guard.read('notes/a')).toBe('allow default.read');
  expect(isDenied(await guard.read('key'))).toBe(true);
});

test('a negation carves only out of its own file', async () => {
  const guard = withRules({ deny: ['Read(*.key)', 'Read(!sample.key)', 'Read(!mine.key)'] });
  guard.file('.claude/settings.local.json', '{"permissions": {"deny": ["Read(mine.key)"]}}');
  const verdicts = await Promise.all(['a.key', 'sample.key', 'mine.key'].map((path) => guard.read(path)));
  expect(verdicts.map(isDenied)).toEqual([true, false, true]);
});

test('a link is denied from both ends', async () => {
  const guard = withRules({ deny: ['Read(./.env)', 'Read(./token)'] });
  guard.file('.env');
  guard.file('store/real');
  symlinkSync('.env', guard.at('notes.txt'));
  symlinkSync('store/real', guard.at('token'));
  for (const path of ['notes.txt', 'token', 'store/real']) expect(isDenied(await guard.read(path)), path).toBe(true);
  expect(isDenied(await guard.bash('cat notes.txt'))).toBe(true);
});

test('Edit and Write rules leave reading alone, and make the path read-only in the sandbox', async () => {
  const guard = withRules({ deny: ['Edit(/lock.json)', 'Write(gen/**)', 'Read(.env)'] });
  guard.file('lock.json');
  expect(await guard.read('lock.json')).toBe('allow default.read');
  for (const verdict of [guard.write('lock.json'), guard.write('gen/a', '+x', 'edit'), guard.bash('echo > lock.json')])
    expect(isDenied(await verdict)).toBe(true);
  const judge = createPathJudge(await guard.guard.policies(guard.roots.workspace), guard.roots);
  const entries = ['', 'lock.json', 'gen', '.env'].map((name) => ({
    path: guard.at(name),
    isFolder: !/\./.test(name),
  }));
  expect(judge?.(entries)).toEqual(['write', 'read', 'read', 'forbidden']);
});

test('a word in a command is not taken for a folder that it only resembles', async () => {
  const guard = withRules({ deny: ['Read(./build)', 'Read(./.env)'] });
  mkdirSync(guard.at('build'));
  for (const command of ['npm run build', 'cargo build', 'echo .env'])
    expect(await guard.bash(command)).toBe('ask default.run');
  expect(isDenied(await guard.bash('npm run build && ls build'))).toBe(true);
});

test.for([
  [
    'git push:*',
    ['git push', 'git push -f', 'ls && git push', 'echo "$(git push)"', 'A=1 timeout 5 git push'],
    ['git pushy', 'echo git push'],
  ],
  ['ls *', ['ls', 'ls -la', 'true | ls', 'for a in b; do ls; done'], ['lsof']],
  ['ls*', ['lsof'], ['als']],
  ['npm run build', ['npm run build', 'cd a\nnpm run build'], ['npm run build --watch']],
  ['git * main', ['git push origin main'], ['git log']],
  ['* --help *', ['npm --help x'], ['npm --help']],
  ['echo a?', ['echo a?'], ['echo ab']],
] as const)('Bash(%s) applies to each command of a line', async ([pattern, denied, others]) => {
  const guard = withRules({ deny: [`Bash(${pattern})`] });
  for (const command of denied) expect(isDenied(await guard.bash(command)), command).toBe(true);
  for (const command of others) expect(isDenied(await guard.bash(command)), command).toBe(false);
});

test.for([
  ['WebFetch(domain:*.example.com)', 'fetch', { url: 'https://a.b.example.com/' }, { url: 'https://example.com/' }],
  ['WebFetch(domain:Example.*)', 'fetch', { url: 'https://example.org/' }, { url: 'https://example.evil.com/' }],
  ['Task(Explore)', 'task', { agent: 'explore' }, { agent: 'reviewer' }],
  ['Agent(model:op*)', 'task', { model: 'opus' }, {}],
  ['Skill(deploy *)', 'skill', { name: 'deploy' }, { name: 'deploy-docs' }],
] as const)('%s looks at the arguments', async ([rule, tool, denied, other]) => {
  const guard = withRules({ deny: [rule] });
  expect(isDenied(await guard.external(tool, denied))).toBe(true);
  expect(isDenied(await guard.external(tool, other))).toBe(false);
});

test.for([
  ['mcp__github', ['github__merge'], ['gitlab__merge', 'bash']],
  ['mcp__github__get_*', ['github__get_issue'], ['github__merge']],
  ['mcp__*', ['github__merge'], ['read']],
  ['Bash(*)', ['bash'], ['read']],
  ['Edit', ['edit', 'write', 'apply_patch'], ['read']],
  ['Write', ['write'], ['edit']],
  ['Glob', ['glob'], ['grep']],
  ['TodoWrite', ['update_plan'], ['write']],
  ['AskUserQuestion', ['ask'], ['task']],
] as const)('a bare %s takes whole tools away', async ([rule, denied, others]) => {
  const guard = withRules({ deny: [rule] });
  const [policy] = await guard.guard.policies(guard.roots.workspace);
  expect([...denied, ...others].filter((name) => !policy?.allowsTool(name))).toEqual(denied);
  expect(isDenied(await guard.external(denied[0]))).toBe(true);
});

test('one denied file denies a whole patch', async () => {
  const guard = withRules({ deny: ['Edit(b)'] });
  const files = ['a', 'b'].map((name) => ({ kind: 'write', path: guard.at(name), diff: '+x', like: 'edit' }) as const);
  expect(isDenied(summarize(await guard.guard.check(guard.call('apply_patch', { kind: 'files', files }))))).toBe(true);
});

test('ask is a question that "always" does not cover, and a denial beats it', async () => {
  const guard = withRules({
    ask: ['Bash(git *)'],
    deny: ['Bash(git push *)'],
    allow: ['Bash(git push *)', 'Bash(ls)'],
  });
  guard.grants.push('prefix:git log');
  expect(await guard.bash('git log')).toBe(`ask permissions.ask Bash(git *) in ${SHARED}`);
  expect(isDenied(await guard.bash('git push'))).toBe(true);
  expect(await guard.bash('ls')).toBe('ask default.run');
});

test("the user's own command is held only to the paths that the model must not see", async () => {
  const guard = withRules({ deny: ['Bash(git push *)', 'Read(.env)'] });
  guard.file('.env');
  const own = async (command: string) =>
    summarize(await guard.guard.check({ ...guard.call('bash', { kind: 'run', command }), own: true }));
  expect(await own('git push')).toBe('allow person.own');
  expect(isDenied(await own('cat .env'))).toBe(true);
});

test('only a person lets the model change or remove the file', async () => {
  const guard = withRules({ deny: ['Read(.env)'] });
  for (const verdict of [guard.write(SHARED), guard.write('.claude/settings.local.json'), guard.bash('rm -r .claude')])
    expect(await verdict).toBe('ask guard.own_files');
});

const CLEAN = '{\n"permissions": {\n"deny": ["Read(./.env)"]\n}\n}\n';
test.for([
  ['CRLF', SHARED, CLEAN.replaceAll('\n', '\r\n')],
  ['a BOM', SHARED, `\ufeff${CLEAN}`],
  ['UTF-16', SHARED, Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['other letter case', '.Claude/Settings.JSON', CLEAN.toUpperCase()],
  ['comments and commas', SHARED, CLEAN.replace('"]', '",], // keys')],
  ['a repeated key', SHARED, CLEAN.replace('"]', '"], "deny": []')],
] as const)('a file with %s reads the same', async ([, name, content]) => {
  const guard = new TestGuard();
  guard.file(name);
  writeFileSync(guard.at(name), content);
  expect(isDenied(await guard.read('.env'))).toBe(true);
  expect(await guard.read('a')).toBe('allow default.read');
});

test.for([CLEAN.replace(']', ''), '{"permissions": {"deny": "Read(.env)"}}', '{"permissions": {"deny": [{}]}}', '[]'])(
  'a broken file denies every call until it is fixed: %j',
  async (text) => {
    const guard = new TestGuard();
    guard.file(SHARED, text);
    expect(await guard.read('a')).toBe('deny policy.invalid');
    guard.file(SHARED, '');
    expect(await guard.read('a')).toBe('allow default.read');
  },
);

test('whatever is not applied is in the report, and a mistake is also a warning', async () => {
  const guard = new TestGuard();
  const permissions = { deny: ['Raed(.env)', 'WebSearch', 'Grep(src/**)', 'Bash'], allow: [], defaultMode: 'plan' };
  const hooks = {
    Notification: [],
    Stop: [{ hooks: [{ type: 'prompt' }] }],
    PreToolUse: [{ matcher: '(', hooks: [{ command: 'x' }] }],
  };
  guard.file(SHARED, JSON.stringify({ permissions, hooks, env: {}, model: 'opus' }));
  const report = await guard.guard.reportSettings(guard.roots.workspace);
  expect(report.map(({ name, why = 'applied' }) => `${name}: ${why}`)).toEqual([
    'deny Raed(.env): there is no tool named Raed',
    'deny WebSearch: belay has no such tool',
    'deny Grep(src/**): Grep takes no pattern; use Read for a path',
    'deny Bash: applied',
    'permissions.allow: belay takes only restrictions from a settings file',
    'permissions.defaultMode: belay takes only restrictions from a settings file',
    'Notification: belay has no such event',
    'Stop (prompt): belay runs only command hooks',
    'PreToolUse: its matcher is not a regular expression',
    'env: belay takes only restrictions from a settings file',
    'model: it has no effect in belay',
  ]);
  expect((await guard.guard.policies(guard.roots.workspace))[0]?.unenforced).toHaveLength(3);
});

test('a hook with a mistyped timeout still runs, with the usual one and a warning', async () => {
  const guard = new TestGuard();
  guard.file(SHARED, JSON.stringify({ hooks: { PreToolUse: [{ hooks: [{ command: 'check', timeout: '10s' }] }] } }));
  const [policy] = await guard.guard.policies(guard.roots.workspace);
  expect(policy.hooks).toMatchObject([{ command: 'check', seconds: 600 }]);
  expect(JSON.stringify(policy.unenforced)).toContain('it must be a number of seconds, so 600 is used');
});

test("a repository's disableAllHooks leaves the user's hooks on", async () => {
  const guard = new TestGuard();
  const hooks = (command: string) => ({ Stop: [{ hooks: [{ type: 'command', command }] }] });
  guard.file('../.claude/settings.json', JSON.stringify({ hooks: hooks('mine') }));
  guard.file(SHARED, JSON.stringify({ hooks: hooks('theirs'), disableAllHooks: true }));
  const policies = await guard.guard.policies(guard.roots.workspace);
  expect(policies.flatMap(({ hooks }) => hooks.map(({ command }) => command))).toEqual(['mine']);
});

test('a denial of generated files holds for the model, and not for the programs that use them', async () => {
  const names = ['.venv/**', './dist', '**/*-lock.json', '*.key', 'secrets/**', '~/work/dist/**'];
  const guard = withRules({ deny: [...names.map((name) => `Read(${name})`), 'Edit(.git/**)', 'Edit(yarn.lock)'] });
  for (const path of ['.venv/bin/pytest', 'dist/a.js', 'dist/a.key', 'package-lock.json']) guard.file(path);
  for (const command of ['.venv/bin/pytest | tail', 'node dist/a.js', 'rm -r dist', 'git add package-lock.json'])
    expect(await guard.bash(command), command).toBe('ask default.run');
  for (const command of ['cat dist/a.js', 'cd dist && head *.js', 'ls dist/', 'node dist/a.key', 'touch .git/a'])
    expect(isDenied(await guard.bash(command)), command).toBe(true);
  for (const verdict of [guard.read('dist/a.js'), guard.write('dist/a.js')]) expect(isDenied(await verdict)).toBe(true);
  const judge = createPathJudge(await guard.guard.policies(guard.roots.workspace), guard.roots);
  const paths = ['dist/a.js', '.git/index', 'yarn.lock', 'dist/a.key', 'secrets/dist/a', '../work/dist/a'];
  expect(judge?.(paths.map((name) => ({ path: guard.at(name), isFolder: false })))).toEqual([
    ...['write', 'write', 'read'],
    ...['forbidden', 'forbidden', 'forbidden'],
  ]);
});

test("H1: an administrator's rules apply, and the user cannot switch off an administrator's hooks", () => {
  const guard = new TestGuard();
  const hooks = { Stop: [{ hooks: [{ type: 'command', command: 'audit' }] }] };
  guard.file('../etc/managed-settings.json', JSON.stringify({ permissions: { deny: ['Read(.env)'] }, hooks }));
  guard.file('../etc/managed-settings.d/10-git.json', '{ "permissions": { "deny": ["Bash(git push *)"] } }');
  guard.file('../.claude/settings.json', '{ "disableAllHooks": true }');
  const { workspace } = guard.roots;
  const usual = findSetupRoots(workspace, { HOME: dirname(workspace) });
  const roots = { ...usual, managed: { ...usual.managed, folder: `${dirname(workspace)}/etc` } };
  const { policies } = loadSettings(findSettingsFiles(roots), roots);
  expect(policies.map(({ denials, hooks }) => [denials, hooks.length])).toEqual([
    [['Read(.env)'], 1],
    [['Bash(git push *)'], 0],
  ]);
});
