// Fuzzes policy files. Each must load or be rejected with a line number, and a rejected policy must deny every call.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadPolicy, PRESET_NAMES, presetText } from '@belay/guard/policy';
import { guarded } from '../guard-fixture.ts';
import type { Attempt, Target } from '../target.ts';

const PIECES = [
  ...['[', ']', '{', '}', ': ', '- ', '? ', ',', '\n', '\r', '\t', ' ', '"', "'", '#', '|', '>', '\\', '\0', '\ufeff'],
  ...['&a ', '*a', '<<: ', '!!set ', '!!binary ', '---\n', '%YAML 1.1\n', '__proto__: ', 'null', '.inf', '1e999'],
  ...['*', '**/', '?', '(', ')', '+', '{9999}', '(a|a)', '~/', '../', 'a', '\nextends: policy\n', '\nrules:\n'],
];

export const target: Target = (scratch): Attempt => {
  const { home, roots, rule } = guarded(scratch);
  return async (mangler): Promise<string> => {
    const text = mangler.text(presetText(mangler.oneOf(PRESET_NAMES)) ?? '', PIECES);
    writeFileSync(home.policy, text);
    const { errors } = loadPolicy(home.policy, 'machine');
    const rulings = [
      await rule('bash', { kind: 'run', command: `cat ${'a'.repeat(40)}; curl https://example.com` }),
      await rule('write', { kind: 'write', path: join(roots.workspace, 'a.txt'), diff: '+text' }),
    ];
    if (errors.length === 0) return 'loaded';
    for (const { line } of errors) assert(line >= 1 && line <= text.split(/[\r\n]/).length, `there is no line ${line}`);
    for (const { decision } of rulings) assert.equal(decision, 'deny');
    return 'refused';
  };
};
