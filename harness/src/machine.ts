// A machine for tests and benchmarks: a home, a BELAY_HOME and a workspace of its own, and the built `belay` on them.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DENO_FLAGS } from '@belay/home';
import { denoPath } from './relays.ts';
import { Screen, type ScreenSize } from './screen.ts';
import { until } from './until.ts';

export const RUNTIMES = ['node', 'deno'] as const;
export type Runtime = (typeof RUNTIMES)[number];

export const programOf = (runtime: Runtime): string => (runtime === 'node' ? process.execPath : denoPath());

/** The bundle under test, which `npm run build` makes. */
export const BUNDLE: string = process.env.BELAY_BUNDLE ?? join(import.meta.dirname, '..', '..', 'dist', 'belay.js');

export interface MachineOptions {
  readonly runtime?: Runtime;
  readonly env?: Readonly<Record<string, string>>;
  /** A program that every `belay` here is run under, such as `nsenter`. */
  readonly under?: readonly string[];
}

export interface RunOptions {
  readonly env?: Readonly<Record<string, string>>;
  readonly cwd?: string;
  /** Written to stdin, which is then closed. */
  readonly input?: string | Uint8Array;
  readonly bundle?: string;
}

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

export class Command {
  stdout = '';
  stderr = '';
  readonly child: ChildProcessWithoutNullStreams;
  readonly done: Promise<Outcome>;

  constructor(child: ChildProcessWithoutNullStreams) {
    this.child = child;
    child.stdin.on('error', () => {});
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      this.stdout += text;
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.stderr += text;
    });
    this.done = once(child, 'close').then(([status]) => ({ status, stdout: this.stdout, stderr: this.stderr }));
  }

  /** Waits for a match in what it has printed. */
  says(pattern: RegExp): Promise<RegExpExecArray> {
    const said = (): string => this.stdout + this.stderr;
    return until(
      () => pattern.exec(said()),
      () => `${pattern} in:\n${said()}`,
    );
  }
}

export class Machine {
  readonly root: string = realpathSync(mkdtempSync(join(tmpdir(), 'belay-')));
  readonly home: string = join(this.root, 'home');
  readonly belayHome: string = join(this.home, '.belay');
  readonly workspace: string = join(this.home, 'app');
  readonly env: Record<string, string>;
  readonly #runtime: Runtime;
  readonly #under: readonly string[];
  readonly #commands: Command[] = [];
  readonly #screens: Screen[] = [];
  #closed = false;

  constructor({ runtime = 'node', env = {}, under = [] }: MachineOptions = {}) {
    mkdirSync(this.workspace, { recursive: true });
    this.#runtime = runtime;
    this.#under = under;
    this.env = {
      PATH: process.env.PATH ?? '',
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      HOME: this.home,
      DENO_NO_UPDATE_CHECK: '1',
      // All machines share one cache, or nearly every command in a test would have to compile belay.
      BELAY_CODE_CACHE: join(import.meta.dirname, '..', '..', '.cache', 'code-cache'),
      ...env,
    };
  }

  /** The program and arguments that run `belay` here. */
  argv(args: readonly string[], bundle: string = BUNDLE): [string, ...string[]] {
    // A test that has timed out runs on, and nothing would end what it started.
    if (this.#closed) throw new Error('The machine is closed.');
    const runtime = [programOf(this.#runtime), ...(this.#runtime === 'deno' ? DENO_FLAGS : [])];
    const [program = '', ...rest] = [...this.#under, ...runtime, bundle, ...args];
    return [program, ...rest];
  }

  start(args: readonly string[], { env, cwd = this.workspace, input = '', bundle }: RunOptions = {}): Command {
    const [program, ...rest] = this.argv(args, bundle);
    const command = new Command(spawn(program, rest, { cwd, env: { ...this.env, ...env } }));
    command.child.stdin.end(input);
    this.#commands.push(command);
    return command;
  }

  run(args: readonly string[], options?: RunOptions): Promise<Outcome> {
    return this.start(args, options).done;
  }

  /** Runs a command that has to succeed, and resolves with what it printed. */
  async output(args: readonly string[], options?: RunOptions): Promise<string> {
    const { status, stdout, stderr } = await this.run(args, options);
    if (status !== 0) throw new Error(`belay ${args.join(' ')} failed: ${stderr || stdout}`);
    return stdout;
  }

  /** Runs `belay` on a terminal. */
  window(
    args: readonly string[],
    { env, cwd = this.workspace, bundle, ...size }: RunOptions & ScreenSize = {},
  ): Screen {
    const screen = new Screen(this.argv(args, bundle), { cwd, env: { ...this.env, ...env }, ...size });
    this.#screens.push(screen);
    return screen;
  }

  /** Runs `belay serve`, and resolves with what it printed. */
  async serve(relay: string): Promise<{ readonly command: Command; readonly name: string; readonly code: string }> {
    const command = this.start(['serve', '--relay', relay]);
    const [, name = '', code = ''] = await command.says(/name +(\S+)\s+code +(\S+)/);
    return { command, name, code };
  }

  /** Pairs this machine, as a device, with one that is serving. */
  async pair({ name, code }: { readonly name: string; readonly code: string }, relay: string): Promise<void> {
    await this.output(['ls', '--at', name, '--relay', relay], { input: `${code}\n` });
  }

  async enginePid(): Promise<number | undefined> {
    return JSON.parse((await this.run(['engine', 'status', '--json'])).stdout).pid ?? undefined;
  }

  /** What a command prints with `--json`. */
  async json(args: readonly string[], options?: RunOptions): Promise<ReturnType<typeof JSON.parse>> {
    return JSON.parse(await this.output([...args, '--json'], options));
  }

  /** Ends the engine as a crash would, and resolves with the pid that it had. */
  async killEngine(): Promise<number> {
    const pid = await this.enginePid();
    if (pid === undefined) throw new Error('There is no engine to kill.');
    process.kill(pid, 'SIGKILL');
    return pid;
  }

  /** Ends all that was started here, the engine last, since a window would start it again. */
  async close(): Promise<void> {
    if (this.#closed) return;
    const [program, ...stop] = this.argv(['engine', 'stop']);
    this.#closed = true;
    for (const { child } of this.#commands) child.kill('SIGKILL');
    await Promise.all([...this.#screens.map((screen) => screen.kill()), ...this.#commands.map(({ done }) => done)]);
    const mayHaveEngine =
      this.#under.length > 0 || existsSync(join(this.env.BELAY_HOME ?? this.belayHome, 'engine.log'));
    if (mayHaveEngine) await new Command(spawn(program, stop, { cwd: this.root, env: this.env })).done;
    rmSync(this.root, { recursive: true, force: true });
  }
}
