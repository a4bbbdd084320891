// Fuzzes a local model's reply. However it is cut into pieces, it must divide as a regular expression divides the whole.
import assert from 'node:assert/strict';
import { ThinkTags } from '@belay/agent/parsers';
import type { Attempt, Target } from '../target.ts';

const REPLY = '<think>Is a < b?</think>\n\nYes.';
const PIECES = ['<think>', '</think>', '<', '</', '<thi', '</thi', 'nk>', '>', ' ', '\n', 'a', '\u{1f600}'];

export const target: Target = (): Attempt => (mangler) => {
  const reply = mangler.text(REPLY, PIECES);
  const tags = new ThinkTags();
  const parts = [...mangler.split(reply).map((piece) => tags.split(piece, false)), tags.split('', true)];
  const match = /^\s*<think>(.*?)(?:<\/think>\s*(.*))?$/s.exec(reply);
  assert.equal(parts.map(({ thought }) => thought).join(''), match?.[1] ?? '');
  assert.equal(parts.map(({ text }) => text).join(''), match ? (match[2] ?? '') : reply);
  return match ? 'thought' : 'text';
};
