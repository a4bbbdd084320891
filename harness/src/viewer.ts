// Stands in for a desktop's viewer: a script on PATH that notes what it was asked to open.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Machine } from './machine.ts';
import type { Screen } from './screen.ts';

/** Gives the machine's later windows a viewer, and returns the way to read what it has opened. */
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

/** By their text, where the OSC 8 links that a window has written lead. */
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
