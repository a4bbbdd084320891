// Tests that a real process restores the terminal however it ends.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Emulator } from '../testing/emulator.ts';

test.each(['SIGTERM', 'SIGHUP', 'a crash'] as const)('the terminal is restored after %s', async (ending) => {
  const terminal = new Emulator();
  const child = spawn(process.execPath, [fileURLToPath(new URL('../testing/standalone-window.ts', import.meta.url))]);
  onTestFinished(() => void child.kill('SIGKILL'));
  child.stdout.setEncoding('utf8').on('data', (data: string) => terminal.write(data));
  await expect.poll(() => terminal.text()).toContain('? for keys');
  expect(terminal.xterm.modes).toMatchObject({ bracketedPasteMode: true, sendFocusMode: true });

  if (ending === 'a crash') child.stdin.write('\r');
  else child.kill(ending);
  const [status] = await once(child, 'close');

  expect(status).toBe(ending === 'a crash' ? 1 : 0);
  expect((await terminal.text()).trim()).toBe(ending === 'a crash' ? '' : 'run /quit');
  expect(terminal.xterm.modes).toMatchObject({ bracketedPasteMode: false, sendFocusMode: false, wraparoundMode: true });
});
