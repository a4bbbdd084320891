import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { parseRule, type Rule } from '../settings/rule.ts';
import { summarize, TestGuard } from '../testing.ts';
import type { Hook } from './hook.ts';
import { HookApproval, inspectHook, readReply, runHookProcess, selectForCall, toFinding } from './index.ts';
import { prepareStatePaths } from './state-paths.ts';

const hook = (command: string, more: Partial<Hook> = {}): Hook => ({
  event: 'PreToolUse',
  matcher: '',
  command,
  seconds: 60,
  path: '/settings.json',
  origin: 'settings',
  isOwn: false,
  ...more,
});

const specific = (fields: object): string => JSON.stringify({ hookSpecificOutput: fields });

test.for([
  [0, '', '', {}],
  [0, 'only a log line', '', {}],
  [2, specific({ permissionDecision: 'allow' }), '\x1b[31mno\x1b[0m\r\n', { block: 'no' }],
  [0, specific({ permissionDecision: 'deny', permissionDecisionReason: 'why' }), '', { block: 'why' }],
  [1, '{"decision": "Block", "reason": "why"}', '', { block: 'why' }],
  [
    0,
    specific({ permissionDecision: 'ask', additionalContext: 'note' }),
    '',
    { ask: 'it gave no reason', context: 'note' },
  ],
  [
    0,
    specific({ permissionDecision: 'allow', updatedInput: { command: 'b' } }),
    '',
    { ask: expect.stringContaining('"b"') },
  ],
  [0, '{"continue": false, "stopReason": "enough", "systemMessage": "hi"}', '', { halt: 'enough', message: 'hi' }],
  [0, specific({ permissionDecision: 'dney' }), '', { failure: expect.stringContaining('permissionDecision') }],
  [0, `Now using node 24\n${specific({ permissionDecision: 'deny' })}\n`, '', { block: 'it gave no reason' }],
  [0, 'checking\r\n{\r\n  "decision": "ask",\r\n  "reason": "why"\r\n}\r\ndone', '', { ask: 'why' }],
  [0, 'got\n{"tool_name": "Bash"}\n{"continue": false}\n{"logged": true}', '', { halt: 'it gave no reason' }],
  [0, 'got\n{"tool_name": "Bash", "systemMessage": "quoted"}', '', {}],
  [0, '{decision: block}', '', { failure: 'printed JSON that does not parse' }],
  [127, '', 'first\njq: not found\n', { failure: 'exited with status 127 (jq: not found)' }],
] as const)('status %i with %j', ([status, stdout, stderr, expected]) => {
  expect(readReply(hook(''), { status, stdout, stderr })).toEqual({ hook: hook(''), ...expected });
});

test('a hook can make a ruling stricter, and never looser', async () => {
  const guard = new TestGuard();
  const judge = async (path: string, reply: object) => {
    const finding = toFinding([{ hook: hook('sh ./check.sh --token abc'), ...reply }], guard.roots);
    return guard.guard.check({ ...guard.call('read', { kind: 'read', path: guard.at(path) }), hook: finding });
  };
  expect(summarize(await judge('/etc/hosts', {}))).toBe('ask default.read');
  expect(summarize(await judge('a', { block: 'no' }))).toBe('deny PreToolUse hook check.sh in /settings.json');
  expect(await judge('/etc/hosts', { ask: 'sure?' })).not.toHaveProperty('always');
  guard.rules({ human_in_loop: { skip_confirmation: ['*'], timeout_seconds: 1, on_timeout: 'allow' } });
  expect(await judge('a', { failure: 'crashed' })).toMatchObject({ byHand: true, timeout: { choice: 'deny' } });
});

test("a hook is chosen by, and given, Claude Code's names", () => {
  const guard = new TestGuard();
  const files = [
    { kind: 'write', path: guard.at('a.ts'), diff: '@@\n-old\n+new\n same', like: 'edit' },
    { kind: 'write', path: guard.at('b.md'), diff: '@@\n+text', like: 'write' },
  ] as const;
  const select = (more: Partial<Hook>) =>
    selectForCall([hook('x', more), hook('x', more)], guard.call('apply_patch', { kind: 'files', files })).map(
      ({ fields }) => [fields.tool_name, fields.tool_input],
    );
  const edit = ['Edit', { file_path: guard.at('a.ts'), old_string: 'old', new_string: 'new', replace_all: false }];
  expect(select({ matcher: 'Edit|Write' })).toEqual([
    edit,
    ['Write', { file_path: guard.at('b.md'), content: 'text' }],
  ]);
  expect(select({ matcher: '^Multi' })).toEqual([edit]);
  expect(select({ condition: parseRule('Edit(*.ts)') as Rule })).toEqual([edit]);
  expect(select({ matcher: 'Edi, Bash' })).toEqual([]);
});

test.for([
  ['notify-send done', false],
  ['jq -r .cwd >> ~/log.txt', false],
  ['python3 ~/hooks/guard.py', false],
  ['"$CLAUDE_PROJECT_DIR"/scripts/missing.sh', true],
  ['python3 $CLAUDE_PROJECT_DIR/check.py', true],
  ['jq -r .tool_input.file_path | xargs npx prettier --write', true],
  ['python3 -c "import json"', true],
  ['~/hooks/format.sh', true],
  ['~/hooks/notify.sh', false],
  ['~/hooks/outer.sh', true],
] as const)('whether `%s` runs code that the model can change', ([command, expected]) => {
  const guard = new TestGuard();
  guard.file('../hooks/guard.py', 'import json');
  guard.file('../hooks/format.sh', '#!/bin/sh\nmake format\n');
  guard.file('../hooks/notify.sh', 'DIR="$(cd "$(dirname "$0")" && pwd)"\npython3 "$DIR/guard.py"\n');
  guard.file('../hooks/outer.sh', '. "$(dirname "$0")/format.sh"\n');
  expect(inspectHook(hook(command), guard.roots).runsWorkspaceCode).toBe(expected);
});

test('an approval covers the commands and their scripts, and not the logs that they write', () => {
  const guard = new TestGuard();
  const digest = (command = 'sh check.sh >> log.txt') =>
    new HookApproval([hook(command)], 'settings', guard.roots).digest;
  const digests = new Set([digest('true')]);
  for (const name of ['check.sh', 'inner.sh', '.claude/hooks/lib/rules.py', 'log.txt']) {
    guard.file(name, '. ./inner.sh\n');
    digests.add(digest());
  }
  expect(digests.size).toBe(4);
});

test('a hook gets real pipes and no model key, and its output is redacted and bounded', async () => {
  const { workspace } = new TestGuard().roots;
  const key = 'sk-ant-0123456789abcdefghij';
  const options = { workspace, settings: { PATH: process.env.PATH, ANTHROPIC_API_KEY: key } };
  const exit = await runHookProcess(
    hook('cat /dev/stdin; echo "[$ANTHROPIC_API_KEY]" >/dev/stderr; exit 2'),
    key,
    options,
  );
  expect(exit).toMatchObject({ status: 2, stderr: '[]\n', stdout: expect.stringMatching(/redacted/i) });
  const flood = await runHookProcess(hook('head -c 20000000 /dev/zero'), '', options);
  expect(flood.problem).toBe('printed over 1 MiB');
  expect(flood.stdout.length).toBeLessThan(2 * 2 ** 20);
});

test('a time limit or a stop ends the hook and what it started', async () => {
  const guard = new TestGuard();
  const options = { workspace: guard.roots.workspace, settings: { PATH: process.env.PATH } };
  expect((await runHookProcess(hook('sleep 600', { seconds: 0.05 }), '', options)).problem).toBe(
    'did not finish in 0.05 s',
  );
  const stop = new AbortController();
  const running = runHookProcess(hook('sleep 600 & echo $! > id; mv id pid; wait'), '', {
    ...options,
    signal: stop.signal,
  });
  await vi.waitUntil(() => existsSync(guard.at('pid')), 20_000);
  stop.abort();
  expect((await running).problem).toBe('was stopped');
  const stat = `/proc/${readFileSync(guard.at('pid'), 'utf8').trim()}/stat`;
  expect(existsSync(stat) && !/\) Z /.test(readFileSync(stat, 'latin1'))).toBe(false);
});

test('a hook may write the state that it names in .claude, but no set-up and nothing through a link', () => {
  const guard = new TestGuard();
  guard.file('.claude/settings.json', '{}');
  symlinkSync('../..', guard.at('.claude/data'));
  const source =
    'Path(".claude") / "logs"; .claude/run.log .claude/data .claude/hooks/a .claude/settings.json .claude/..';
  expect(prepareStatePaths({}, source, guard.roots.workspace)).toEqual(
    ['logs', 'run.log'].map((name) => guard.at(`.claude/${name}`)),
  );
});
