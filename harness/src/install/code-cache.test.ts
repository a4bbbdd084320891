// Where the built command keeps its bytecode.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Machine, RUNTIMES } from '../machine.ts';

test.for(RUNTIMES)('on %s, bytecode is kept in BELAY_HOME for its owner alone', async (runtime) => {
  const machine = new Machine({ runtime, env: { BELAY_CODE_CACHE: '', BELAY_HOME: '~/data' } });
  onTestFinished(() => machine.close());
  const home = join(machine.home, 'data');
  await machine.output(['--version']);
  expect(existsSync(home)).toBe(false);

  await machine.run(['engine', 'status']);
  const folder = join(home, 'code-cache');
  expect(readdirSync(folder)).toEqual([`${runtime}-engine-status.code`]);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
});
