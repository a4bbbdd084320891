// Which folders of the user's count as toolchains.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findToolchains } from './system.ts';

test('X1: a .bin on PATH shows the packages beside it, but not the rest of a folder of dotfiles', () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'belay-system-')));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const entries = ['dotfiles/.bin', 'tools/node_modules/.bin'].map((name) => join(home, name));
  for (const entry of entries) mkdirSync(entry, { recursive: true });
  const { mounts } = findToolchains({ PATH: entries.join(':') }, home, () => false);
  const shown = mounts.map(({ path }) => path).filter((path) => path.startsWith(home));
  expect(shown).toEqual([...entries, join(home, 'tools/node_modules')]);
});
