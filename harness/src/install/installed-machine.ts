// belay as a user gets it: installed by npm outside the checkout, on a PATH with one runtime and no compiler.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { Machine, type MachineOptions } from '../machine.ts';

export const ROOT: string = join(import.meta.dirname, '..', '..', '..');
const COMPILERS = ['cc', 'c++', 'gcc', 'g++', 'clang', 'clang++', 'make'];

/** Finds a Node of a version such as `22.19`, in BELAY_NODE_22 or on PATH. */
export function findNode(version: string): string {
  const variable = `BELAY_NODE_${Number.parseInt(version, 10)}`;
  const onPath = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'node'));
  const hasVersion = (path: string): boolean =>
    existsSync(path) && `${execFileSync(path, ['-v'])}`.startsWith(`v${version}.`);
  const found = [process.env[variable] ?? '', ...onPath].find(hasVersion);
  if (!found) throw new Error(`The install checks need Node ${version}: put it last on PATH, or in ${variable}.`);
  return found;
}

/** A PATH that starts with this Node and its npm, and on which every compiler fails. */
export function createPath(node: string, folder: string): string {
  mkdirSync(folder, { recursive: true });
  symlinkSync(node, join(folder, 'node'));
  for (const name of ['npm', 'npx']) symlinkSync(join(dirname(node), name), join(folder, name));
  for (const name of COMPILERS) writeFileSync(join(folder, name), '#!/bin/sh\nexit 1\n', { mode: 0o755 });
  return [folder, '/usr/bin', '/bin'].join(delimiter);
}

/** The user's own npm and network settings, without the variables added by the npm that is running these checks. */
export function getUserEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(?!config_registry)/.test(name)));
}

export async function npm(PATH: string, cwd: string, ...args: string[]): Promise<string> {
  return (await promisify(execFile)('npm', args, { cwd, env: { ...getUserEnvironment(), PATH } })).stdout;
}

/** Copies the work tree, with its uncommitted changes, into a new git repository. */
export function createRepository(folder: string): string {
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { cwd: ROOT });
  const files = `${listed}`.split('\0').filter((file) => file && existsSync(join(ROOT, file)));
  for (const file of files) cpSync(join(ROOT, file), join(folder, file));
  const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: folder });
  git('init', '--quiet');
  git('add', '--all');
  git('-c', 'user.name=belay', '-c', 'user.email=belay@example.com', 'commit', '--quiet', '--no-gpg-sign', '-m', 'All');
  return folder;
}

export class InstalledMachine extends Machine {
  readonly #command: readonly [string, ...string[]];

  constructor(command: readonly [string, ...string[]], options: MachineOptions) {
    super(options);
    this.#command = command;
  }

  override argv(args: readonly string[]): [string, ...string[]] {
    return [...this.#command, ...args];
  }
}
