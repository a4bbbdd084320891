import { expect, test } from 'vitest';
import { parseFrontMatter } from './front-matter.ts';

const parse = (header) => parseFrontMatter(`---\n${header}\n---\n\nBody.\n`);

test.for([
  ['key: Use when: a test fails', 'Use when: a test fails'],
  ['key: "Quoted: \\"yes\\""', 'Quoted: "yes"'],
  ['key: >-\n  Two\n  lines', 'Two lines'],
  ['key: Wrapped: over\n  two lines', 'Wrapped: over two lines'],
  ['key: [message]', '[message]'],
  ['key: [issue] [priority]', '[issue] [priority]'],
  ['key: Fixes issue #12 and more', 'Fixes issue #12 and more'],
  ['key: Two words # A comment', 'Two words'],
  ['key: !IMPORTANT Use it', '!IMPORTANT Use it'],
  ['key: 1.10', '1.10'],
  ['KEY:tight', 'tight'],
  ['key: See <example>\nuser: "hi"\n</example>\nother: x', 'See <example> user: "hi" </example>'],
  ['key:', undefined],
])('text: %j', async ([header, text]) => {
  const matter = await parse(header);
  expect([matter.text('key'), matter.body]).toEqual([text, 'Body.']);
});

test.for([
  ['key: Read, Bash(git add, git commit)', ['Read', 'Bash(git add, git commit)']],
  ['key: [Read, "Grep"]', ['Read', 'Grep']],
  ['key:\n- Read\n# A comment\n- Grep', ['Read', 'Grep']],
  ['key: **/*.{ts,tsx}, src/**', ['**/*.{ts,tsx}', 'src/**']],
  ['key:\n  - **/*.ts\n  - "a/**"', ['**/*.ts', 'a/**']],
  ['key:\n  - src/** # All\n  - !src/made/**', ['src/**', '!src/made/**']],
  ['key: !*.md, src/**', ['!*.md', 'src/**']],
  ['key: []', []],
  ['key:', undefined],
])('list: %j', async ([header, list]) => {
  expect((await parse(header)).list('key')).toEqual(list);
});

test('keys match however they are spelled, and the others are named', async () => {
  const matter = await parse('User_Invocable: No\ncolor: red');
  expect([matter.flag('user-invocable'), matter.otherKeys(['user-invocable'])]).toEqual([false, ['color']]);
});

test.for(['---\nOnly prose.\n---\nMore.', '---\nkey: never closed'])('%j is all body', async (text) => {
  expect((await parseFrontMatter(text)).body).toBe(text);
});
