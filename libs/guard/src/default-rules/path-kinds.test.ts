// Which reads and writes inside a real repository are questions (W1, W3).
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { presetText } from '../policy/presets.ts';
import { TestGuard } from '../testing.ts';
import { checkAction } from './default-rules.ts';

function repository(files: Record<string, string>) {
  const fixture = new TestGuard();
  const git = (...args) => execFileSync('git', args, { cwd: fixture.roots.workspace, stdio: 'ignore' });
  for (const [name, text] of Object.entries(files)) fixture.file(name, text);
  git('init');
  git('add', '.');
  const titles = (kind, paths) => {
    const verdicts = paths.map((path) => [
      path,
      checkAction({ kind, path: fixture.at(path), diff: '' }, fixture.roots, []),
    ]);
    return Object.fromEntries(verdicts.flatMap(([path, { title }]) => (title ? [[path, title]] : [])));
  };
  return { fixture, git, titles };
}

test('W1: what a tool generates, and an ignored folder that is too large, are questions', () => {
  const ignored = '.env\n/dist\nnode_modules\ndata\nmodels\nsmall\ncache\n';
  const { fixture, titles } = repository({ '.gitignore': ignored, 'lib/dist/a': '', 'fixtures/.venv/a': '' });
  for (const name of ['env/pyvenv.cfg', 'cache/CACHEDIR.TAG', 'small/a', 'models/weights']) fixture.file(name);
  for (let count = 0; count <= 1000; count++) fixture.file(`data/${count}`);
  truncateSync(fixture.at('models/weights'), 33 * 2 ** 20);
  const free = ['.env', 'small/b', 'lib/dist/b', 'fixtures/.venv/b', 'src/target/new.ts', ':(glob)odd'];
  const asked = {
    '.venv/lib/x.pth': 'Write in .venv, which a tool generates?',
    'env/lib/x.pth': 'Write in env, which a tool generates?',
    'app/node_modules/x/node_modules/y': 'Write in app/node_modules, which a tool generates?',
    'cache/a': 'Write in cache, which a tool generates?',
    'dist/a.js': 'Write in dist, which a tool generates?',
    'data/new': 'Write in data, which git ignores and is too large for checkpoints?',
    'models/new': 'Write in models, which git ignores and is too large for checkpoints?',
  };
  expect(titles('write', [...free, ...Object.keys(asked)])).toEqual(asked);
});

test('W1: what runs by itself is a question, under any name that leads to it', () => {
  const { fixture, git, titles } = repository({ 'scripts/lint': '', 'team.gitconfig': '', 'env.sh': '' });
  git('config', 'core.hooksPath', 'tools/hooks');
  git('config', 'include.path', '../team.gitconfig');
  mkdirSync(fixture.at('tools/hooks'), { recursive: true });
  symlinkSync('../../scripts/lint', fixture.at('tools/hooks/pre-push'));
  symlinkSync('env.sh', fixture.at('.envrc'));
  fixture.file('bare/HEAD');
  fixture.file('bare/refs/x');
  fixture.file('bare/worktree/.git', 'gitdir: ../worktrees/one');
  const asked = [
    ...['tools/hooks/pre-commit', 'TOOLS/Hooks/pre-commit', 'scripts/lint', 'team.gitconfig', '.husky/_/pre-commit'],
    ...['env.sh', 'a/.ENVRC', '.vscode/tasks.json', '.mcp.json', '.g\u200cit/config', 'd/HEAD', 'bare/config'],
    ...['lefthook-local.yml', '.config/lefthook.toml', '.lefthook/pre-commit/a.sh', '.mise.toml', 'mise.local.toml'],
  ];
  const free = ['tools/other', 'scripts/build', 'd/config', 'header', 'bare/worktree/a', 'AGENTS.md'];
  expect(Object.keys(titles('write', [...asked, ...free]))).toEqual(asked);
});

test('"always" for git status does not cover a folder that has been made to look like a repository', async () => {
  const { fixture } = repository({
    'd/HEAD': 'ref: refs/heads/x\n',
    'd/refs/x': '',
    'd/objects/x': '',
    'src/a': '',
  });
  symlinkSync('d/refs', fixture.at('link'));
  fixture.grants.push('prefix:git status', 'prefix:cd', 'prefix:echo');
  const folders = ['src', 'd', 'src; cd ../d/refs', 'link', '$(echo d)', '-P d'];
  const verdicts = await Promise.all(folders.map((folder) => fixture.bash(`cd ${folder} && git status`)));
  expect(verdicts).toEqual(['allow default.always', ...Array(5).fill('ask default.run')]);
});

test('W3: reading .env or a private key is a question, and "always" covers that file alone', async () => {
  const key = '-----BEGIN OPENSSH PRIVATE KEY-----\r\nb3BlbnNzaC1rZXk\r\n';
  const asked = {
    '.env': '',
    'a/.Env.local': '',
    'prod.env': '',
    '.env_prod': '',
    '.dev.vars': '',
    '.npmrc': '//r.example/:_authToken=abc',
    deploy: key,
    'tls.pem': `\ufeff${key}`,
  };
  const free = {
    '.env.example': '',
    'env.ts': '',
    'a/.npmrc': 'save-exact=true',
    'id_rsa.pub': '',
    'a.ts': `const key = '${key}'`,
  };
  const { fixture, titles } = repository({ ...asked, ...free });
  symlinkSync('.env', fixture.at('settings'));
  expect(Object.keys(titles('read', [...Object.keys({ ...asked, ...free }), 'settings', 'no/.env']))).toEqual([
    ...Object.keys(asked),
    'settings',
  ]);
  fixture.grants.push(`read:${fixture.at('.env')}`, `read:${fixture.at('a')}`);
  expect([await fixture.read('.env'), await fixture.read('a/.Env.local')]).toEqual([
    'allow default.always',
    'ask default.read',
  ]);
});

test('a ban holds in any letter case', async () => {
  const fixture = new TestGuard();
  fixture.file(fixture.home.policy, presetText('careful'));
  const verdicts = [
    await fixture.write('.ENV'),
    await fixture.read('~/../.SSH/id'),
    await fixture.bash('cat .Env.local'),
  ];
  expect(verdicts).toEqual(Array(3).fill('deny forbidden_paths.patterns'));
  fixture.rules({ forbidden_paths: { patterns: ['private/*.txt'] } });
  expect(await fixture.read('PRIVATE/a.TXT')).toBe('deny forbidden_paths.patterns');
});
