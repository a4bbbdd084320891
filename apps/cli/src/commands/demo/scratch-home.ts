// A temporary home folder in which the demo runs real commands. They get none of the user's settings, keys or files.
import { type ChildProcess, type StdioOptions, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { final } from '@belay/wire';
import { type Context, omitUndefined } from '../../context.ts';

/** The variables that the commands inherit: how to find programs, and how to draw. */
const INHERITED = /^(PATH|TERM|TERM_PROGRAM|COLORTERM|NO_COLOR|TMUX|LANG|LC_\w+|BELAY_SANDBOX)$/;
const GIT_CONFIG = '[user]\nname = belay demo\nemail = demo@example.invalid\n[init]\ndefaultBranch = main\n';

export type CommandLine = readonly [program: string, ...args: string[]];

/** A stream that was not a pipe is empty. */
interface Outcome {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export class ScratchHome {
  readonly #root = realpathSync(mkdtempSync(join(tmpdir(), 'belay-demo-')));
  readonly #workspace = join(this.#root, 'blog');
  readonly #belay: CommandLine;
  readonly #env: Record<string, string>;
  #running: ChildProcess | undefined;

  /** The folder is removed, and its engine stopped, when this process exits or is interrupted. */
  constructor({ home, program }: Context, settings: Record<string, string>) {
    this.#belay = [program.runtime, ...program.flags, program.script];
    this.#env = {
      ...Object.fromEntries(Object.entries(omitUndefined(process.env)).filter(([name]) => INHERITED.test(name))),
      ...settings,
      HOME: this.#root,
      GIT_CONFIG_NOSYSTEM: '1',
      BELAY_CODE_CACHE: process.env.BELAY_CODE_CACHE || join(home.root, 'code-cache'),
    };
    mkdirSync(this.#workspace);
    process.once('exit', () => this.#remove());
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
      process.on(signal, () => process.exit(128 + constants.signals[signal]));
    }
  }

  async createRepository(files: Readonly<Record<string, string>>): Promise<void> {
    writeFileSync(join(this.#root, '.gitconfig'), GIT_CONFIG);
    for (const [name, content] of Object.entries(files)) writeFileSync(join(this.#workspace, name), content);
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add slugs']]) await this.runOrThrow(['git', ...args]);
  }

  async run(line: CommandLine, stdio: StdioOptions = ['ignore', 'pipe', 'pipe']): Promise<Outcome> {
    const [program, ...args] = line[0] === 'belay' ? [...this.#belay, ...line.slice(1)] : line;
    const child = spawn(program, args, { cwd: this.#workspace, env: this.#env, stdio });
    this.#running = child;
    const [[status], stdout, stderr] = await Promise.all([
      once(child, 'close').catch(({ code }: NodeJS.ErrnoException) => {
        throw final('demo', `The demo needs ${line[0]}, which could not be run (${code}): install it.`);
      }),
      child.stdout ? text(child.stdout) : '',
      child.stderr ? text(child.stderr) : '',
    ]);
    return { status: status ?? 1, stdout, stderr };
  }

  async runOrThrow(line: CommandLine): Promise<Outcome> {
    const outcome = await this.run(line);
    if (outcome.status === 0) return outcome;
    throw final('demo', `The demo stopped, because \`${line.join(' ')}\` failed: ${outcome.stderr.trim()}`);
  }

  #remove(): void {
    this.#running?.kill();
    const [program, ...args] = this.#belay;
    spawnSync(program, [...args, 'engine', 'stop'], { cwd: this.#root, env: this.#env, stdio: 'ignore' });
    rmSync(this.#root, { recursive: true, force: true, maxRetries: 5 });
  }
}
