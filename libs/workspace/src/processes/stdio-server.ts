// A child process that exchanges JSON lines on stdin and stdout: an MCP server or an outside agent. It runs in its own
// session, and ends whenever this process does.

import { once } from 'node:events';
import type { Readable } from 'node:stream';
import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import { readLines } from './json-lines.ts';
import { type Subprocess, startProcess } from './start.ts';
import { Watcher } from './watcher.ts';

/** A server gets one second to exit after its stdin closes, and one more after SIGTERM. */
const GRACE = { secondsBeforeTerm: 1, secondsBeforeKill: 1 };

const KEPT_CHARACTERS = 4000;
const QUOTED_CHARACTERS = 200;

export interface ServerCommand {
  readonly command: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly env: Environment;
}

export class StdioServer {
  /** Resolves with the reason why it ended, once every line of its output has been handled. */
  readonly ended: Promise<string>;
  readonly #child: Subprocess;
  readonly #watcher: Watcher | undefined;

  /** If `onLine` returns a promise, reading pauses until it settles. */
  constructor({ command, args, cwd, env }: ServerCommand, onLine: (line: string) => unknown) {
    const child = startProcess({ program: command, args, cwd, env: { ...env, PWD: cwd } }, { detached: true });
    this.#child = child;
    this.#watcher = child.pid === undefined ? undefined : new Watcher({ leader: child.pid, ...GRACE });
    const exited = once(child, 'exit').then(
      ([status, signal]) => (signal ? `killed by ${signal}` : `exit status ${status}`),
      ({ code }: NodeJS.ErrnoException) => (code === 'ENOENT' ? `${command} was not found` : `${command}: ${code}`),
    );
    void exited.then(() => this.close());
    this.ended = Promise.all([this.#read(onLine), exited]).then(([fault, exit]) => fault ?? exit);
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** The caller must read this, or the server will block. */
  get stderr(): Readable {
    return this.#child.stderr;
  }

  /** Resolves when the message has been written to the pipe. */
  send(message: unknown): Promise<void> {
    return new Promise((resolve) => this.#child.stdin.write(`${JSON.stringify(message)}\n`, () => resolve()));
  }

  /** Closes its stdin, which is how a server is asked to exit. */
  hangUp(): void {
    this.#child.stdin.end();
  }

  close(): void {
    void this.#watcher?.end();
    void Promise.resolve(this.#watcher?.listed).then(() => this.hangUp());
  }

  async #read(onLine: (line: string) => unknown): Promise<string | undefined> {
    try {
      for await (const line of readLines(this.#child.stdout)) await onLine(line);
      return undefined;
    } catch (error) {
      return this.#child.pid === undefined ? undefined : messageOf(error);
    } finally {
      this.close();
    }
  }
}

/** The last line that mentions an error, since a stack trace or a version often follows it. Otherwise the last line. */
export async function lastErrorLine(stderr: AsyncIterable<string>): Promise<string> {
  let tail = '';
  for await (const text of stderr) tail = (tail + text).slice(-KEPT_CHARACTERS);
  const lines = tail.trim().split('\n');
  return (lines.findLast((line) => /^\S*error\b/i.test(line)) ?? lines.at(-1) ?? '').trim().slice(0, QUOTED_CHARACTERS);
}
