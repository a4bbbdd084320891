// Support for tests that open remote files: a fake desktop viewer, and readers for the links that a window prints.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Machine } from './machine.ts';
import type { Screen } from './screen.ts';

/** Puts a fake `xdg-open` and `open` on the machine's PATH. Returns a function that lists what they have opened. */
export function giveViewer(machine: Machine): () => string[] {
  const bin = join(machine.root, 'viewer');
  const log = join(bin, 'opened');
  mkdirSync(bin);
  for (const name of ['xdg-open', 'open']) {
    writeFileSync(join(bin, name), `#!/bin/sh\nfor last; do :; done\nprintf '%s\\n' "$last" >> '${log}'\n`, {
      mode: 0o755,
    });
  }
  machine.env.PATH = `${bin}:${machine.env.PATH}`;
  return () => (existsSync(log) ? readFileSync(log, 'utf8').split('\n').slice(0, -1) : []);
}

/** Maps the text of each OSC 8 hyperlink that a window has written to its address. */
export function linksIn({ raw }: Pick<Screen, 'raw'>): Record<string, string> {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: it matches escape sequences
  const links = raw.matchAll(/\x1b\]8;;([^\x1b]+)\x1b\\(?:\x1b\[[\d;]*m)?([^\x1b]*)/g);
  return Object.fromEntries([...links].map(([, address = '', text = '']) => [text, address]));
}

/** Types `/files`, and resolves with the address that it prints. */
export async function browseAddress(window: Screen): Promise<string> {
  const address = /http:\/\/127\.0\.0\.1:\d+\/[\w-]{22}\//;
  await window.send('/files');
  await window.shows(address);
  return address.exec(window.text)?.[0] ?? '';
}
