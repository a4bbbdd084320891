// Fuzzes Claude Code's settings. Whatever else is in the file, a rule that denies a command must not be lost.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { guarded } from '../guard-fixture.ts';
import type { Attempt, Target } from '../target.ts';

const KEPT_RULE = 'Bash(touch:*)';
const RULES = [
  'Read(./secrets/**)',
  'Edit(/src/*.{ts,js})',
  'Bash(git push *)',
  'WebFetch(domain:a.test)',
  'mcp__a__b',
];
const HOOK = { type: 'command', command: 'true', args: ['a'], timeout: 5, if: 'Edit(*.ts)', shell: 'bash' };
const OTHERS = {
  hooks: { PreToolUse: [{ matcher: 'Edit|Write', hooks: [HOOK] }] },
  env: { A: 'b' },
  disableAllHooks: false,
};
const RULE_PIECES = ['(', ')', '*', '**/', ':*', '?', '[', ']', '{', '}', ',', '\\', '!', '~/', '//', '../', ' ', '\0'];
const JSON_PIECES = ['[', ']', '{', '}', ',', '"', '\\', ':', '\n', '\r', ' ', 'null', '"a":', '"__proto__":{},'];

export const target: Target = (scratch): Attempt => {
  const { roots, rule } = guarded(scratch, [], { HOME: scratch });
  mkdirSync(join(roots.workspace, '.claude'));
  return async (mangler): Promise<string> => {
    const deny = [mangler.text(mangler.oneOf(RULES), RULE_PIECES), KEPT_RULE];
    const permissions = JSON.stringify({ deny, ask: mangler.chance(0.2) ? mangler.fields(RULES) : RULES });
    const others = JSON.stringify(mangler.json(OTHERS)).slice(1);
    const text = `{"permissions":${permissions},${mangler.chance(0.4) ? mangler.text(others, JSON_PIECES) : others}`;
    writeFileSync(join(roots.workspace, '.claude/settings.json'), text);
    const denied = await rule('bash', { kind: 'run', command: `touch ${'a'.repeat(40)}` });
    assert.equal(denied.decision, 'deny');
    const other = await rule('read', { kind: 'read', path: join(roots.workspace, 'a.txt') });
    return `${other.decision} by ${other.rule}`;
  };
};
