// Fuzzes the links of shares. Each is refused, or names an HTTP relay and reads the same when it is written again.
import assert from 'node:assert/strict';
import { formatShareLink, readShareLink, type ShareLink } from '@belay/relay/guest';
import { Refusal } from '@belay/wire';
import type { Attempt, Target } from '../target.ts';

const LINK = {
  relay: 'https://relay.test/a',
  name: 'otter-lamp-12',
  conversation: 'c1',
  invitation: '0123456789abcdef',
};
const PIECES = [
  ...['/', '//', '\\', '#', '?', '&', '@', ':', '.', '../', '%', '%2f', '%00', '%0a', '[', ']', ' ', '\n', '\0', 'é'],
  ...['relay=', 'javascript:', 'file://', 'blob:', 'ws://', '#watch/', 'a', '0'],
];

export const target: Target = (): Attempt => (mangler) => {
  const text = mangler.text(formatShareLink(LINK, mangler.oneOf([LINK.relay, 'https://page.test'])), PIECES);
  let link: ShareLink;
  try {
    link = readShareLink(text);
  } catch (error) {
    if (error instanceof Refusal) return error.code;
    throw error;
  }
  assert.match(link.relay, /^https?:\/\/[^\s@/]+(\/[^\s?#]*)?$/);
  assert.deepEqual(readShareLink(formatShareLink(link)), link);
  return 'read';
};
