// A stdio MCP server's process, in a group of its own that ends with this process, however this process ends.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { messageOf } from '@belay/wire';
import type { Environment } from '../agent.ts';
import { linesIn } from './messages.ts';

/** Waits for its stdin to close, as even `kill -9` makes it. The server then gets a second to go, and one more. */
const WATCHER = `read -r _
for signal in 0 TERM KILL; do kill -s $signal -- "-$1" || exit; [ $signal = KILL ] || sleep 1; done`;

const KEPT_CHARACTERS = 4000;
const QUOTED_CHARACTERS = 200;

export interface Launch {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
}

export class ServerProcess {
  /** Resolves with why it ended, once every line that it wrote has been handled. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #release: () => void;

  /** While `onLine` is pending, the server is held back. */
  constructor({ command, args, cwd, env }: Launch, onLine: (line: string) => unknown) {
    const child = spawn(command, args, { cwd, env: { ...env, PWD: cwd }, detached: true });
    this.#child = child;
    this.#release = child.pid === undefined ? () => {} : watch(child.pid);
    // A write to a server that has gone fails, and `ended` tells of that.
    child.stdin.on('error', () => {});
    const exited = once(child, 'exit').then(
      ([status, signal]) => (signal ? `killed by ${signal}` : `exit status ${status}`),
      ({ code }: NodeJS.ErrnoException) => (code === 'ENOENT' ? `${command} was not found` : `${command}: ${code}`),
    );
    void exited.then(() => this.close());
    this.ended = Promise.all([this.#read(onLine), exited]).then(([fault, exit]) => fault ?? exit);
  }

  /** It has to be read, or the server will block. */
  get stderr(): Readable {
    return this.#child.stderr;
  }

  /** Resolves when the server's pipe has taken it. */
  send(message: unknown): Promise<void> {
    return new Promise((resolve) => this.#child.stdin.write(`${JSON.stringify(message)}\n`, () => resolve()));
  }

  /** Closes its input, which is how a server is asked to end. */
  hangUp(): void {
    this.#child.stdin.end();
  }

  close(): void {
    this.hangUp();
    this.#release();
  }

  async #read(onLine: (line: string) => unknown): Promise<string | undefined> {
    try {
      for await (const line of linesIn(this.#child.stdout)) await onLine(line);
      return undefined;
    } catch (error) {
      return this.#child.pid === undefined ? undefined : messageOf(error);
    } finally {
      this.close();
    }
  }
}

function watch(group: number): () => void {
  const watcher = spawn('/bin/sh', ['-c', WATCHER, 'belay-mcp-watcher', String(group)], {
    cwd: '/',
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });
  // Unwatched, the server is still asked to end by the close of its input.
  watcher.on('error', () => {}).unref();
  return () => watcher.stdin?.destroy();
}

/** The last line that names an error, since a stack trace or a version number often follows it. Else the last line. */
export async function complaintIn(stderr: AsyncIterable<string>): Promise<string> {
  let tail = '';
  for await (const text of stderr) tail = (tail + text).slice(-KEPT_CHARACTERS);
  const lines = tail.trim().split('\n');
  return (lines.findLast((line) => /^\S*error\b/i.test(line)) ?? lines.at(-1) ?? '').trim().slice(0, QUOTED_CHARACTERS);
}
