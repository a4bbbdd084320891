// The terminal that every contender is measured in: a tmux pane of 100 by 30, read through a terminal emulator.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Machine } from '../../machine.ts';
import { Screen } from '../../screen.ts';
import { waitForScreen } from './wait.ts';

/** The window style lets tmux answer a program that asks for the terminal's colours, which would otherwise wait. */
const CONFIG = `set -g status off
set -g escape-time 0
set -g history-limit 20000
set -g default-terminal tmux-256color
set -g window-style fg=#d0d0d0,bg=#101010
`;
/** The shell waits for Enter and then becomes the program, so that tmux's start-up is not timed. */
const WAIT_THEN_EXEC = 'echo "pane $$."; read -r _; exec "$@"';
/** Some contenders treat an Enter that follows other keys more closely than this as part of a paste. */
const BEFORE_ENTER_MS = 200;

export type Argv = readonly [string, ...string[]];

/** Returns the command line for a new, private tmux server on this machine. */
export function tmuxCommand({ root }: Machine): Argv {
  const folder = mkdtempSync(join(root, 'tmux-'));
  writeFileSync(join(folder, 'config'), CONFIG);
  return ['tmux', '-u', '-S', join(folder, 'socket'), '-f', join(folder, 'config')];
}

export class TmuxPane {
  readonly screen: Screen;
  readonly #machine: Machine;
  readonly #tmux: Argv;
  #pid = 0;
  #exited = false;

  constructor(machine: Machine, argv: Argv) {
    this.#machine = machine;
    this.#tmux = tmuxCommand(machine);
    const session: Argv = [...this.#tmux, 'new-session', 'sh', '-c', WAIT_THEN_EXEC, 'sh', ...argv];
    this.screen = new Screen(session, { cwd: machine.workspace, env: machine.env, scrollback: 0 });
    void this.screen.exited.then(() => {
      this.#exited = true;
    });
  }

  /** The pid of the program in the pane. */
  get pid(): number {
    return this.#pid;
  }

  /** The text of the scrollback and the screen. */
  get text(): string {
    return this.#runTmux('capture-pane', '-p', '-S', '-');
  }

  /** Starts the program, and returns the `performance.now()` at which it started. */
  async launch(): Promise<number> {
    await waitForScreen(this.screen, (visible) => {
      this.#pid = Number(/pane (\d+)\./.exec(visible)?.[1] ?? 0);
      return this.#pid > 0;
    });
    this.screen.type('\r');
    return performance.now();
  }

  /** Types a message, and leaves it to the caller to press Enter. */
  async compose(message: string): Promise<void> {
    this.screen.type(message);
    await waitForScreen(this.screen, message);
    await sleep(BEFORE_ENTER_MS);
  }

  /** Starts counting the bytes that the program writes to its terminal, and returns a function that reads the count. */
  meter(): () => number {
    const copy = join(mkdtempSync(join(this.#machine.root, 'meter-')), 'output');
    writeFileSync(copy, '');
    this.#runTmux('pipe-pane', `cat >> '${copy}'`);
    return () => statSync(copy).size;
  }

  async close(): Promise<void> {
    if (this.#exited) return;
    try {
      if (this.#pid > 0) process.kill(-this.#pid, 'SIGKILL');
      else this.#runTmux('kill-server');
    } catch {
      // The program has just exited by itself.
    }
    await this.screen.exited;
  }

  #runTmux(...command: string[]): string {
    const [program, ...args] = this.#tmux;
    return execFileSync(program, [...args, ...command], { env: this.#machine.env, encoding: 'utf8' });
  }
}
