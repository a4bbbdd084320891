// Runs the bridge, which connects the sandbox's private loopback to the engine.
import { rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import type { Subprocess } from '@belay/workspace/processes';
import type { Loopback } from '../backend.ts';
import { tryListen } from '../network/splice.ts';
import type { Address } from './bridge.ts';

export class BridgeProcess implements Loopback {
  readonly pid: number;
  readonly #child: Subprocess;
  readonly #socketPath: (name: string) => string;
  readonly #waiting: ((isListening: boolean) => void)[] = [];
  readonly #servers: Server[] = [];
  readonly #paths: string[] = [];
  #hasEnded = false;

  constructor(child: Subprocess, pid: number, socketPath: (name: string) => string) {
    this.pid = pid;
    this.#child = child;
    this.#socketPath = socketPath;
    child.stderr.resume();
    child.stdout.setEncoding('utf8').on('data', (replies: string) => {
      for (const reply of replies) this.#waiting.shift()?.(reply === 'y');
    });
    const ended = (): void => {
      this.#hasEnded = true;
      for (const resolve of this.#waiting.splice(0)) resolve(false);
    };
    child.on('error', ended).on('close', ended);
  }

  get hasEnded(): boolean {
    return this.#hasEnded;
  }

  async listen(port: number, connected: (socket: Socket) => void): Promise<boolean> {
    const path = this.#newPath();
    const server = createServer({ allowHalfOpen: true }, (socket) => connected(socket.on('error', () => {})));
    this.#servers.push(server);
    if (!(await tryListen(server, { path }))) return false;
    // A program may try either address for `localhost`.
    const [isListening] = await Promise.all(
      ['127.0.0.1', '::1'].map((host) => this.#forward({ host, port }, { path })),
    );
    return isListening === true;
  }

  async expose(host: string, port: number): Promise<string> {
    const path = this.#newPath();
    await this.#forward({ path }, { host, port });
    return path;
  }

  close(): void {
    this.#child.stdin.end();
    for (const server of this.#servers) server.close();
    for (const path of this.#paths) rmSync(path, { force: true });
  }

  /** Removes any socket that a crashed engine left at the path. */
  #newPath(): string {
    const path = this.#socketPath(String(this.#paths.length));
    this.#paths.push(path);
    rmSync(path, { force: true });
    return path;
  }

  #forward(from: Address, to: Address): Promise<boolean> {
    if (this.#hasEnded) return Promise.resolve(false);
    this.#child.stdin.write(`${JSON.stringify([from, to])}\n`);
    return new Promise((resolve) => this.#waiting.push(resolve));
  }
}
