// The screen that every contender is measured on: a tmux pane of 100 by 30, watched through a terminal emulator.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Machine } from '../machine.ts';
import { Screen } from '../screen.ts';
import { sight } from './sight.ts';

/** With colours of its own tmux answers a program that asks for them, which would otherwise wait. */
const CONFIG = `set -g status off
set -g escape-time 0
set -g history-limit 20000
set -g default-terminal tmux-256color
set -g window-style fg=#d0d0d0,bg=#101010
`;
/** tmux is up before the clock starts, and the shell becomes the program at Enter. */
const ON_YOUR_MARKS = 'echo "pane $$."; read -r _; exec "$@"';
/** Keys that come closer together than this before an Enter are taken by some for a paste. */
const BEFORE_ENTER_MS = 200;

export type Argv = readonly [string, ...string[]];

/** The command for a tmux server of its own on this machine. */
export function tmuxOn({ root }: Machine): Argv {
  const folder = mkdtempSync(join(root, 'tmux-'));
  writeFileSync(join(folder, 'config'), CONFIG);
  return ['tmux', '-u', '-S', join(folder, 'socket'), '-f', join(folder, 'config')];
}

export class Pane {
  readonly screen: Screen;
  readonly #machine: Machine;
  readonly #tmux: Argv;
  #pid = 0;
  #over = false;

  constructor(machine: Machine, argv: Argv) {
    this.#machine = machine;
    this.#tmux = tmuxOn(machine);
    const session: Argv = [...this.#tmux, 'new-session', 'sh', '-c', ON_YOUR_MARKS, 'sh', ...argv];
    this.screen = new Screen(session, { cwd: machine.workspace, env: machine.env, scrollback: 0 });
    void this.screen.exited.then(() => {
      this.#over = true;
    });
  }

  /** Of the program. */
  get pid(): number {
    return this.#pid;
  }

  /** The scrollback and the screen. */
  get text(): string {
    return this.#ask('capture-pane', '-p', '-S', '-');
  }

  /** Starts the program, and resolves with the `performance.now()` at which it did. */
  async launch(): Promise<number> {
    await sight(this.screen, (visible) => {
      this.#pid = Number(/pane (\d+)\./.exec(visible)?.[1] ?? 0);
      return this.#pid > 0;
    });
    this.screen.type('\r');
    return performance.now();
  }

  /** Types a message, and leaves the Enter to the caller. */
  async compose(message: string): Promise<void> {
    this.screen.type(message);
    await sight(this.screen, message);
    await sleep(BEFORE_ENTER_MS);
  }

  /** Returns the way to read how many bytes the program has written to its terminal from now on. */
  meter(): () => number {
    const copy = join(mkdtempSync(join(this.#machine.root, 'meter-')), 'output');
    writeFileSync(copy, '');
    this.#ask('pipe-pane', `cat >> '${copy}'`);
    return () => statSync(copy).size;
  }

  async close(): Promise<void> {
    if (this.#over) return;
    try {
      if (this.#pid > 0) process.kill(-this.#pid, 'SIGKILL');
      else this.#ask('kill-server');
    } catch {
      // It ended by itself just now.
    }
    await this.screen.exited;
  }

  #ask(...command: string[]): string {
    const [program, ...args] = this.#tmux;
    return execFileSync(program, [...args, ...command], { env: this.#machine.env, encoding: 'utf8' });
  }
}
