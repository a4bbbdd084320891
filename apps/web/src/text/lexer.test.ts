// A reply that is lexed as it grows reads as it would whole.
import { Lexer } from 'marked';
import { expect, test } from 'vitest';
import { IncrementalLexer } from './lexer.ts';

const REPLY = [
  'Title\n=====',
  'A paragraph with `code`,\r\non two lines.',
  '- one\n\n- two\n  - under it\n\n  more of two',
  '```ts\nconst a = 1;\n\nconst b = 2;\n```',
  '| a | b |\n| - | - |\n| 1 | 2 |',
  '> quoted\nlazily',
  '1. first\n\n\n2. second',
  '    indented\n\n    code',
  'The end.',
].join('\n\n');

test.each([1, 3, 17])('in pieces of %i characters', (size) => {
  const growing = new IncrementalLexer();
  const seen = [];
  for (let end = size; end < REPLY.length + size; end += size) seen.push(growing.read(REPLY.slice(0, end)));
  expect(seen.at(-1)).toEqual([...Lexer.lex(REPLY)]);
  expect(seen.at(-1)[0]).toBe(seen.at(-2)[0]);
});

test.each([`See [it][1].\n\n${REPLY}\n\n[1]: /there`, `[1]: /there\n\n${REPLY}\n\nSee [it][1].`])(
  'a link is found however far it is from its definition (%#)',
  (reply) => {
    const growing = new IncrementalLexer();
    for (let end = 0; end < reply.length; end += 5) growing.read(reply.slice(0, end));
    expect(growing.read(reply)).toEqual([...Lexer.lex(reply)]);
  },
);
