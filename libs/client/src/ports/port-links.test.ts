import { expect, test } from 'vitest';
import { findPortLinks } from './port-links.ts';

test.for([
  ['See http://localhost:5173.', ['http://localhost:9']],
  ['(http://127.0.0.1:5173/a?b=1#c), https://[::1]:80/', ['http://localhost:9/a?b=1#c', 'https://localhost:9/']],
  ['`HTTP://0.0.0.0:8000/docs`!', ['HTTP://localhost:9/docs']],
  ['http://localhost:5173@example.com http://localhost.example.com:80 http://localhost/ localhost:80', []],
])('the links in %s', ([text, moved]) => {
  expect(findPortLinks(text).map(({ to }) => to(9))).toEqual(moved);
});
