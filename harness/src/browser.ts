// A real Chromium, found on PATH, for tests of pages.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

/** Throws where there is none, so that a test which needs one cannot pass without. The caller closes it. */
export function startBrowser(): Promise<Browser> {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const executablePath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error('There is no chromium on PATH: install it, as with `apt-get install chromium`.');
  // Every name but loopback's fails to resolve, so that the browser's own errands go nowhere.
  const onlyLoopback = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', onlyLoopback] });
}
