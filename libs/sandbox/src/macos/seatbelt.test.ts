// Checks the profile that is made for macOS. Only the probe, on a Mac, can show that Seatbelt enforces it.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { toSeatbeltScript } from './seatbelt.ts';

const options = { port: 4000, mayUseLocalPorts: false, hidden: ['/Users/a'] };
const command = { program: 'printenv', args: ['WORD'], env: { PATH: process.env.PATH, WORD: `it's $(not) "run"` } };
const mounts = [
  { path: '/Users/a/app', access: 'write' },
  { path: '/Users/a/app/.git', access: 'read' },
  { path: '/Users/a/app/.env', access: 'none' },
];

function parse(script) {
  const words = execFileSync('sh', ['-c', `printf '%s\\0' ${script}`], { encoding: 'utf8' }).split('\0');
  const [profile, shell, ...args] = words.slice(words.indexOf('-p') + 1, -1);
  return { profile, run: () => execFileSync(shell, args, { encoding: 'utf8' }) };
}

test('the profile has a rule for each mount, and the command keeps its words', () => {
  const { profile, run } = parse(toSeatbeltScript(command, mounts, options));
  const rules = (kind) =>
    profile
      .split(/\n(?=\()/)
      .filter((rule) => rule.startsWith(`(${kind}`))
      .join();
  expect(rules('deny file-read*')).toMatch(/"\/Users".*"\/Users\/a\/app\/\.env"/s);
  expect(rules('allow file-write*')).toContain('"/Users/a/app"');
  expect(rules('deny file-write*')).toContain('.git');
  expect([profile.includes('"localhost:4000"'), profile.includes('"localhost:*"')]).toEqual([true, false]);
  expect(run()).toBe(`${command.env.WORD}\n`);
});

test('local ports are opened only when granted, and a path that would be read as a pattern is refused', () => {
  expect(toSeatbeltScript(command, mounts, { ...options, mayUseLocalPorts: true })).toContain('"localhost:*"');
  expect(() => toSeatbeltScript(command, [{ path: '/Users/a/[app]', access: 'write' }], options)).toThrow(
    'cannot cover',
  );
});
