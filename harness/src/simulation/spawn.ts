// Runs the simulation for a test, in a process of its own, because it takes over that process's randomness.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export const spawnSimulation = (...args: string[]): Promise<string> =>
  new Promise((resolve) => {
    const command = ['--disable-warning=ExperimentalWarning', join(import.meta.dirname, 'main.ts'), ...args];
    // nx sets this, and with NO_COLOR too Node would print a warning.
    const env = { ...process.env, FORCE_COLOR: undefined };
    const child = execFile(process.execPath, command, { env }, (_, stdout, stderr) => resolve(stdout + stderr));
    onTestFinished(() => void child.kill());
  });
