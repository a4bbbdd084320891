// When a sandbox that was opened ahead of a command is closed again.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { systemClock } from '@belay/wire';
import { expect, onTestFinished, test } from 'vitest';
import { ConversationSandbox } from './conversation-sandbox.ts';

test.for([
  ['openAhead', 1],
  ['openAhead open', 0],
  // The model answered at once, so the command was opening the sandbox when the preparation began.
  ['open openAhead', 0],
] as const)('after "%s" at once, the end of the turn closes it %i times', async ([calls, expected]) => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-'));
  let closed = 0;
  class Sandbox {
    isOpen = false;
    async open() {
      this.isOpen = true;
    }
    close() {
      closed++;
    }
  }
  const sandbox = new ConversationSandbox({
    sandbox: { load: async () => ({ Sandbox }) },
    clock: systemClock,
    home: { conversation: () => folder },
    store: { id: 'one' },
    transcript: { status: {} },
    guard: { getRoots: () => ({}) },
    selection: { mode: 'auto', settings: () => ({}) },
  });
  onTestFinished(() => {
    sandbox.unload();
    rmSync(folder, { recursive: true });
  });
  await Promise.all(calls.split(' ').map((name) => sandbox[name]()));
  sandbox.closeIfUnused();
  expect(closed).toBe(expected);
});
