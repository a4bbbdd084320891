// Runs the simulation for a test, in a process of its own, because it takes over that process's randomness.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';

export const spawnSimulation = (...args: string[]): Promise<string> =>
  new Promise((resolve) => {
    const command = ['--disable-warning=ExperimentalWarning', join(import.meta.dirname, 'main.ts'), ...args];
    const child = execFile(process.execPath, command, (_, stdout, stderr) => resolve(stdout + stderr));
    onTestFinished(() => void child.kill());
  });
