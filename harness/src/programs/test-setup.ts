// Runs before each test file. It lets `need` skip a test, and skips one whose tags name a missing program.
import { aroundEach, beforeEach } from 'vitest';
import { currentTest, need } from './need.ts';

aroundEach((run, { skip }) => currentTest.run({ skip }, run));

beforeEach(({ task }) => {
  for (const tag of task.tags ?? []) need(tag);
});
