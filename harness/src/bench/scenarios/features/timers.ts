// Times a command, a key in a terminal, or a tap in the page, until its result is shown.
import assert from 'node:assert/strict';
import type { Locator } from 'playwright-core';
import type { Machine } from '../../../machine.ts';
import type { Screen } from '../../../screen.ts';
import { IDLE_PROMPT, waitForScreen } from '../../screen/wait.ts';

const DEADLINE_MS = 60_000;

export async function time(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** From launch to exit. The command must succeed, and print `wanted`. */
export function timeCommand(machine: Machine, args: readonly string[], wanted: string): Promise<number> {
  return time(async () => {
    const { status, stdout, stderr } = await machine.run(args);
    assert(status === 0 && (stdout + stderr).includes(wanted), `belay ${args.join(' ')}: ${stdout}${stderr}`);
  });
}

/** Opens a window, and waits until it has connected. */
export async function openWindow(machine: Machine, args: readonly string[]): Promise<Screen> {
  const window = machine.window(args);
  await waitForScreen(window, (visible) => visible.includes(IDLE_PROMPT) && /\d ms/.test(visible));
  return window;
}

/** From the keys until the window, with its scrollback, has `wanted` once more than it had. */
export function timeKeys(window: Screen, keys: string, wanted: string): Promise<number> {
  const before = window.count(wanted);
  return time(() => {
    window.type(keys);
    return waitForScreen(window, () => window.count(wanted) > before);
  });
}

/** Types a message or a command, and times from Enter. */
export async function timeEnter(window: Screen, text: string, wanted: string): Promise<number> {
  await timeKeys(window, text, `› ${text}`);
  return timeKeys(window, '\r', wanted);
}

/**
 * From a tap on the control, or from `typed` entering it, to the end of the first frame in which an element that
 * matches `selector` has the text `wanted`.
 */
export function timeInPage(control: Locator, selector: string, wanted: string, typed?: string): Promise<number> {
  return control.evaluate(
    async (element: HTMLElement, { selector, wanted, typed, deadlineMs }) => {
      const isShown = (): boolean =>
        [...document.querySelectorAll(selector)].some(({ textContent }) => textContent.includes(wanted));
      if (isShown()) throw new Error(`The page shows "${wanted}" already.`);
      const began = performance.now();
      if (typed === undefined) element.click();
      else {
        element.focus();
        document.execCommand('insertText', false, typed);
      }
      do {
        await new Promise(requestAnimationFrame);
        if (performance.now() - began > deadlineMs) throw new Error(`No "${wanted}" in:\n${document.body.textContent}`);
      } while (!isShown());
      await new Promise((resolve) => setTimeout(resolve));
      return performance.now() - began;
    },
    { selector, wanted, typed, deadlineMs: DEADLINE_MS },
  );
}
