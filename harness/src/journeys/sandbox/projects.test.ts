// Real toolchains in the sandbox: a project is explored, fixed and tested with no question and no window open.
import { execFile, execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { listenOnLoopback } from '../../loopback.ts';
import { need } from '../../programs/need.ts';
import { test } from '../testbed.ts';
import { git, put, runTurn, sandboxed } from './fixtures.ts';

const PROJECTS = {
  npm: {
    source: 'add.js',
    check: 'npm test',
    files: {
      'package.json': '{"scripts":{"test":"node --test"}}',
      'add.js': 'exports.add = (a, b) => a - b;',
      'add.test.js': "require('node:assert').equal(require('./add.js').add(2, 3), 5);",
    },
  },
  python3: {
    source: 'add.py',
    check: 'python3 -m venv --without-pip .venv && .venv/bin/python -m unittest',
    files: {
      'add.py': 'def add(a, b): return a - b\n',
      'test_add.py':
        'import add, unittest\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(add.add(2, 3), 5)\n',
    },
  },
  cargo: {
    source: 'src/lib.rs',
    check: 'cargo test --lib',
    files: {
      'Cargo.toml': '[package]\nname = "add"\nversion = "0.1.0"\n',
      'src/lib.rs': 'pub fn add(a: i32, b: i32) -> i32 { a - b }\n#[test] fn adds() { assert_eq!(add(2, 3), 5) }\n',
    },
  },
  make: {
    source: 'add.c',
    check: 'make -B check',
    files: {
      Makefile: 'check: add\n\t./add\n',
      'add.c': 'int add(int a, int b) { return a - b; }\nint main(void) { return add(2, 3) != 5; }\n',
    },
  },
};

test.for(Object.keys(PROJECTS))(
  'a project that uses %s is fixed with no question, and committed with one',
  async (program, { testbed, expect }) => {
    need(program);
    const { source, check, files } = PROJECTS[program];
    // The machine's home is made up, so rustup is told where the real one's toolchains are.
    const env = { RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
    const machine = sandboxed(testbed, { ...files, '.gitignore': 'target\n.venv\n__pycache__\n/add\n' }, { env });
    const calls = [
      'ls -a; git log --oneline; git status',
      check,
      `sed -i 's/a - b/a + b/' ${source}`,
      check,
      'git diff',
    ];

    const { status, questions, results } = await runTurn(testbed, machine, calls);

    expect([status, questions]).toEqual([0, []]);
    expect(
      results.map((text) => text.includes('[Exit status')),
      results.join('\n'),
    ).toEqual([false, true, false, false, false]);
    const committed = await runTurn(
      testbed,
      machine,
      [{ command: 'git commit -am fix', access: { git: true } }],
      '--yes',
    );
    expect([committed.questions.length, git(machine, 'log', '-1', '--format=%s')]).toEqual([1, 'fix\n']);
  },
);

test("npm install from a registry on loopback is one question, and none from the user's cache", async ({
  testbed,
  expect,
}) => {
  const machine = sandboxed(testbed, { 'package.json': '{}', '.gitignore': 'node_modules\n' });
  put(machine.home, {
    'left/package/package.json': '{"name":"left","version":"1.0.0"}',
    'left/package/index.js': 'console.log("left loaded")',
    'other/package.json': '{}',
  });
  const tarball = execFileSync('tar', ['-C', join(machine.home, 'left'), '-cz', 'package']);
  const registry = testbed.own(
    createServer(({ url, headers }, response) => {
      const version = { name: 'left', version: '1.0.0', dist: { tarball: `http://${headers.host}/left.tgz` } };
      if (url === '/left')
        response
          .setHeader('content-type', 'application/json')
          .end(JSON.stringify({ name: 'left', 'dist-tags': { latest: '1.0.0' }, versions: { '1.0.0': version } }));
      else response.writeHead(url === '/left.tgz' ? 200 : 404).end(tarball);
    }),
  );
  const port = await listenOnLoopback(registry);
  put(machine.home, { '.npmrc': `registry=http://127.0.0.1:${port}/\naudit=false\nupdate-notifier=false\n` });

  const installed = await runTurn(testbed, machine, ['npm install left', 'node -r left -e 0'], '--yes');
  expect([installed.questions, installed.results[1]]).toEqual([
    [expect.stringContaining(`port ${port}`)],
    'left loaded',
  ]);
  expect(existsSync(join(machine.home, '.npm'))).toBe(false);

  await promisify(execFile)('npm', ['install', 'left'], { cwd: join(machine.home, 'other'), env: machine.env });
  const cached = await runTurn(
    testbed,
    machine,
    ['rm -r node_modules package-lock.json; npm install --offline && node -r left -e 0'],
    '--new',
  );
  expect([cached.questions, cached.results[0]]).toEqual([[], expect.stringContaining('left loaded')]);
});
