import { expect, test } from 'vitest';
import { keepWorking } from './keep-working.ts';

test('X4: a bad path costs only itself, and too many paths cost no earlier group', async () => {
  const many = Array.from({ length: 5000 }, (_, at) => `many/${at}`);
  let tries = 0;
  const works = async (paths: readonly string[]) => ++tries > 0 && paths.length <= 100 && !paths.includes('bad');
  const kept = await keepWorking([['a', 'bad', 'b'], [], ['a', 'c', ...many]], works);
  expect([kept.slice(0, 4), kept.length]).toEqual([['a', 'b', 'c', 'many/0'], 100]);
  expect(tries).toBeLessThan(40);
});
