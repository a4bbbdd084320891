// Fuzzes `apply_patch`. A patch fails with a message for the model, or changes as many lines as it says and no others.
import assert from 'node:assert/strict';
import { applyHunks, parsePatch } from '@belay/agent/parsers';
import { ToolFailure } from '@belay/agent/tool';
import type { Attempt, Target } from '../target.ts';

const LINES = ['first', 'class A {', '  one', '  two', '}', 'class B {', '  one', '  two', '}', 'untouched'];
const PATCH = [
  ...['*** Begin Patch', '*** Add File: new', '+text', '*** Update File: a', '*** Move to: b'],
  ...['@@ class A {', '   one', '-  two', '+  three', '@@ class B {', '-  one', '+  zero', '   two'],
  ...['*** Delete File: old', '*** End Patch'],
].join('\n');
const PIECES = [
  ...['\n', '\r\n', '\n+', '\n-', '\n ', '\n@@', '\n@@ -1,2 +3,4 @@', '\n-  one', '\n   two', '\n }', ' ', '\t', '\0'],
  ...['\n*** End of File', '\n*** Update File: a', '\n*** Move to:', '*** ', '\u2028', '\ud800', 'é', '$&'],
];

export const target: Target = (): Attempt => (mangler) => {
  const [bom, end] = [mangler.oneOf(['', '\ufeff']), mangler.oneOf(['\n', '\r\n'])];
  const file = bom + LINES.join(end) + end;
  try {
    for (const operation of parsePatch(mangler.text(PATCH, PIECES))) {
      assert.match(operation.path, /^[^\0\n]+$/);
      if (operation.kind !== 'update') continue;
      const patched = applyHunks(operation.hunks, Buffer.from(file), 'a', () => LINES.join('\n')).bytes.toString();
      const signs = operation.hunks.flatMap(({ lines }) => lines.map(({ sign }) => sign));
      const count = (sign: string): number => signs.filter((each) => each === sign).length;
      assert.equal(patched.split(end).length - 1, LINES.length + count('+') - count('-'));
      assert.ok(patched.startsWith(bom) && patched.includes(`untouched${end}`));
    }
    return 'applied';
  } catch (error) {
    if (error instanceof ToolFailure) return 'refused';
    throw error;
  }
};
