// Finds a program that a test needs, or skips the test.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { TestContext } from 'vitest';
import { describeMissing, findProgram, PROGRAMS } from './catalogue.ts';

export const currentTest: AsyncLocalStorage<Pick<TestContext, 'skip'>> = new AsyncLocalStorage();

/** Returns the program's path. A missing program skips the test if it is in the catalogue, and otherwise throws. */
export function need(name: string): string {
  const path = findProgram(name);
  if (path) return path;
  if (name in PROGRAMS) currentTest.getStore()?.skip(describeMissing(name));
  throw new Error(`${describeMissing(name)}.`);
}
