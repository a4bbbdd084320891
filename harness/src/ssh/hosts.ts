// Fixtures for ssh tests: a remote machine behind sshd, and a device that can log in to it.

import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Testbed } from '../journeys/testbed.ts';
import type { Machine, Runtime } from '../machine.ts';
import { need } from '../programs/need.ts';
import { type SshClientOptions, type Sshd, type SshdOptions, startSshd } from './sshd.ts';

export const HOST: readonly string[] = ['--host', 'devbox'];

export interface SshPair {
  readonly remote: Machine;
  readonly local: Machine;
  readonly sshd: Sshd;
  /** The path of the local machine's `.ssh` folder. */
  readonly ssh: string;
}

export async function pairOverSsh(
  testbed: Testbed,
  options: SshdOptions & SshClientOptions & { readonly runtime?: Runtime } = {},
): Promise<SshPair> {
  const remote = testbed.machine();
  const sshd = testbed.own(await startSshd(remote, options));
  const local = testbed.device({ runtime: options.runtime });
  return { remote, local, sshd, ssh: sshd.admit(local, options) };
}

/** Writes an executable file under the machine's home, and returns its path. */
export function put({ home }: Machine, name: string, text: string): string {
  const path = join(home, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o700 });
  return path;
}

export const listPrograms = ({ belayHome }: Machine): string[] => readdirSync(join(belayHome, 'programs')).sort();

/** Lists the processes whose command line or environment names this machine's folder, apart from its engine. */
export function listProcesses({ root }: Machine): { pid: number; line: string }[] {
  const lines = execFileSync(need('ps'), ['axeww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: 2 ** 28 });
  return lines
    .split('\n')
    .filter((line) => line.includes(root) && !line.includes(' engine run'))
    .map((line) => ({ pid: Number.parseInt(line, 10), line }));
}
