// Runs a peer (a competing tool) in a home folder of its own, as a command or as a server.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Command, Machine } from '../../machine.ts';
import type { Argv } from '../screen/tmux-pane.ts';
import type { Testbed } from '../testbed.ts';

export { put } from '../../ssh/hosts.ts';

/** Throws unless the program is installed. `rg` is put on PATH because every peer would otherwise download it. */
export function peerMachine(testbed: Testbed, program: string, env: Record<string, string> = {}): Machine {
  if (!existsSync(program)) throw new Error('This peer could not be installed.');
  const { rgPath } = createRequire(import.meta.url)('@vscode/ripgrep');
  const machine = testbed.own(
    new Machine({ env: { ...env, PATH: `${dirname(rgPath)}${delimiter}${process.env.PATH}` } }),
  );
  machine.env.TMPDIR = join(machine.root, 'tmp');
  mkdirSync(machine.env.TMPDIR);
  return machine;
}

export const jsonLines = (records: readonly object[]): string =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

export async function runOn({ workspace, env }: Machine, [program, ...args]: Argv): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd: workspace, env });
  running.child.stdin?.end();
  return (await running).stdout;
}

/** Resolves once the server has printed its address. */
export async function serveOn(testbed: Testbed, machine: Machine, argv: Argv): Promise<{ url: string; pid: number }> {
  const [program, ...args] = argv;
  const command = new Command(spawn(program, args, { cwd: machine.workspace, env: machine.env, detached: true }));
  await once(command.child, 'spawn');
  const pid = Number(command.child.pid);
  testbed.own({
    async close(): Promise<void> {
      if (command.child.exitCode === null && command.child.signalCode === null) process.kill(-pid, 'SIGKILL');
      await command.done;
    },
  });
  const [url] = await command.says(/(?:ws|http):\/\/127\.0\.0\.1:\d+/);
  return { url, pid };
}
