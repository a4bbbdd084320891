// A shell for OpenCode, in which its model's commands cannot write a policy's files, however they work out the path.
import { hash } from 'node:crypto';
import { basename, join } from 'node:path';
import { type Home, makeFolder, replaceFile } from '@belay/home';
import { realPath } from '@belay/workspace';
import { findWrapper } from './find-wrapper.ts';
import { toLayers } from './layers.ts';
import { findProgram } from './linux/bubblewrap.ts';
import { protectPolicies } from './own-files.ts';

/** Holds the quoted words that go before the real shell. The user's own commands do not have it. */
const WRAPPER_VARIABLE = 'BELAY_SHELL_WRAPPER';
/** OpenCode runs its model's commands with bash in place of these. */
const NOT_POSIX = /^(fish|nu)$/;

const quote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

export class PolicyShell {
  readonly #home: Home;
  /** Where to look for programs. */
  readonly #path: string;
  readonly #variables = new Map<string, Promise<Record<string, string>>>();

  constructor(home: Home, path: string) {
    this.#home = home;
    this.#path = path;
  }

  /** Returns a script that stands in for this shell. It has the same name, by which OpenCode picks its arguments. */
  install(wanted: string): string {
    const usable = wanted && !NOT_POSIX.test(basename(wanted)) ? wanted : 'bash';
    const shell = usable.includes('/') ? usable : (findProgram(usable, this.#path) ?? '/bin/sh');
    const script = join(makeFolder(join(this.#folder, hash('sha256', shell).slice(0, 12))), basename(shell));
    const lines = ['#!/bin/sh', `set -- ${quote(shell)} "$@"`, `eval "exec $${WRAPPER_VARIABLE} \\"\\$@\\""`];
    replaceFile(script, `${lines.join('\n')}\n`, { mode: 0o700 });
    return script;
  }

  /** The variables for one of the model's commands. There are none without a policy, or without a sandbox. */
  async protect(policyFiles: readonly string[]): Promise<Record<string, string>> {
    if (policyFiles.length === 0) return {};
    const files = policyFiles.map(realPath);
    const key = JSON.stringify(files);
    const variables = this.#variables.get(key) ?? this.#wrap(files);
    this.#variables.set(key, variables);
    return variables;
  }

  async #wrap(files: readonly string[]): Promise<Record<string, string>> {
    const layers = [...toLayers([this.#folder], 'read'), ...protectPolicies(this.#home, files)];
    const wrapper = await findWrapper({ home: this.#home, hasSandbox: false, path: this.#path }, layers, true);
    return typeof wrapper === 'string' ? {} : { [WRAPPER_VARIABLE]: wrapper.map(quote).join(' ') };
  }

  get #folder(): string {
    return realPath(makeFolder(this.#home.run('shells')));
  }
}
