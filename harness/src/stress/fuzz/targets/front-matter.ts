// Fuzzes the front matter of skills, commands and agents. Any text must be read, and its body must not be lost.
import assert from 'node:assert/strict';
import { parseFrontMatter } from '@belay/setup/front-matter';
import type { Attempt, Target } from '../target.ts';

const HEADER = `---
name: review
description: "Reviews: code"
allowed-tools: Bash(git add, git commit), Read
paths:
  - "*.{ts,tsx}"
hidden: yes
---
`;
const KEYS = ['name', 'description', 'allowed-tools', 'paths', 'hidden'];
const BODY = 'The body.';
const PIECES = [
  ...['[', ']', '{', '}', '(', ': ', '- ', '? ', ',', '\n', '\t', ' ', '"', "'", '#', '|', '>', '\\', '\0', '\u2028'],
  ...['&a ', '*a', '<<: ', '!!set ', '---\n', '...\n', '\nkey: ', '\n__proto__: ', '<example>\n', '</example>'],
];

export const target: Target = (): Attempt => async (mangler) => {
  const text = `${mangler.text(HEADER, PIECES)}\n${BODY}`;
  const matter = await parseFrontMatter(text);
  assert.ok(matter.body.endsWith(BODY) && text.endsWith(matter.body));
  for (const key of KEYS) {
    const items = [matter.text(key) ?? [], matter.list(key) ?? [], matter.list(key, { bySpace: true }) ?? []].flat();
    for (const item of items) assert.ok(typeof item === 'string' && item !== '', key);
    assert.ok([true, false, undefined].includes(matter.flag(key)));
  }
  return matter.otherKeys([]).length > 0 ? 'front matter' : 'only a body';
};
