import { expect, onTestFinished, test, vi } from 'vitest';
import { BackgroundJobs } from './background-jobs.ts';

test("P1: an agent's jobs share the processes that it has started since its first tool call", () => {
  vi.useFakeTimers({ now: 60_000 });
  onTestFinished(() => vi.useRealTimers());
  const families = [];
  const turn = { nextJobId: () => 1, settings: () => ({}), report: ({ job }) => families.push(job.family) };
  const jobs = new BackgroundJobs({ pid: 42, turn: () => turn });
  jobs.noteToolCall();
  for (const id of ['first', 'second']) {
    vi.advanceTimersByTime(10_000);
    jobs.adopt(id, 'npm run dev');
  }
  expect(families[0]).toEqual({ leader: 42, since: 59_000 });
  expect(families[1]).toBe(families[0]);
});
