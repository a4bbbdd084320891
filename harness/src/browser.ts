// A real Chromium, found on PATH, for tests of pages.
import { type Browser, chromium } from 'playwright-core';
import { need } from './programs/need.ts';

/** The caller closes it. */
export function startBrowser(): Promise<Browser> {
  const executablePath = need('chromium');
  // Every name but loopback's fails to resolve, so that the browser's own errands go nowhere.
  const onlyLoopback = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost';
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', onlyLoopback] });
}
