// How a test, or the harness on its behalf, asks for a program.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { TestContext } from 'vitest';
import { findProgram, missingMessage, PROGRAMS } from './catalogue.ts';

export const currentTest: AsyncLocalStorage<Pick<TestContext, 'skip'>> = new AsyncLocalStorage();

/** Returns the program's path. A missing one from the catalogue skips the current test. Otherwise it throws. */
export function need(name: string): string {
  const path = findProgram(name);
  if (path) return path;
  if (name in PROGRAMS) currentTest.getStore()?.skip(missingMessage(name));
  throw new Error(`${missingMessage(name)}.`);
}
