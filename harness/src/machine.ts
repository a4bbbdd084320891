// A simulated machine for tests and benchmarks. It runs the built `belay` with a temporary home and workspace.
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
  /** A command that wraps every `belay` on this machine, such as `nsenter`. */
  readonly under?: readonly string[];
  /** The build that is installed here, if it is not the one under test. */
  readonly bundle?: string;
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

  /** Waits until stdout or stderr matches the pattern. */
  says(pattern: RegExp): Promise<RegExpExecArray> {
    const output = (): string => this.stdout + this.stderr;
    return until(
      () => pattern.exec(output()),
      () => `${pattern} in:\n${output()}`,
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
  readonly #bundle: string;
  readonly #commands: Command[] = [];
  readonly #screens: Screen[] = [];
  #closed = false;

  constructor({ runtime = 'node', env = {}, under = [], bundle = BUNDLE }: MachineOptions = {}) {
    mkdirSync(this.workspace, { recursive: true });
    this.#runtime = runtime;
    this.#under = under;
    this.#bundle = bundle;
    this.env = {
      PATH: process.env.PATH ?? '',
      LANG: 'C.UTF-8',
      TERM: 'xterm-256color',
      HOME: this.home,
      DENO_NO_UPDATE_CHECK: '1',
      // Most tests use a command to get a question. Those in journeys/sandbox switch the sandbox on.
      BELAY_SANDBOX: 'off',
      // With no model set, belay looks for Ollama. This is no address, so a test never finds the developer's own.
      OLLAMA_HOST: 'none://none',
      // All machines share one cache, or nearly every command in a test would have to compile belay.
      BELAY_CODE_CACHE: join(import.meta.dirname, '..', '..', '.cache', 'code-cache'),
      ...env,
    };
  }

  /** The program and arguments that run `belay` here. */
  argv(args: readonly string[], bundle: string = this.#bundle): [string, ...string[]] {
    // A test keeps running after it times out, and nothing would stop a process that it started after `close`.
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

  /** Runs a command and resolves with its stdout. Throws if the command fails. */
  async output(args: readonly string[], options?: RunOptions): Promise<string> {
    const { status, stdout, stderr } = await this.run(args, options);
    if (status !== 0) throw new Error(`belay ${args.join(' ')} failed: ${stderr || stdout}`);
    return stdout;
  }

  /** Runs `belay` on a pseudo-terminal. */
  window(
    args: readonly string[],
    { env, cwd = this.workspace, bundle, ...size }: RunOptions & ScreenSize = {},
  ): Screen {
    const screen = new Screen(this.argv(args, bundle), { cwd, env: { ...this.env, ...env }, ...size });
    this.#screens.push(screen);
    return screen;
  }

  /** Starts `belay serve`, and resolves with the machine name and pairing code that it prints. */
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

  /** Runs a command with `--json`, and parses its output. */
  async json(args: readonly string[], options?: RunOptions): Promise<ReturnType<typeof JSON.parse>> {
    return JSON.parse(await this.output([...args, '--json'], options));
  }

  /** Kills the engine to simulate a crash, and resolves with its pid. */
  async killEngine(): Promise<number> {
    const pid = await this.enginePid();
    if (pid === undefined) throw new Error('There is no engine to kill.');
    process.kill(pid, 'SIGKILL');
    return pid;
  }

  /** Stops every process on this machine. The engine goes last, because an open window would restart it. */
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
