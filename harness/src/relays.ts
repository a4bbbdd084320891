// A real relay in a process of its own, on each runtime that belay supports.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { workerdCommand } from './relay/workerd.ts';

export const RELAY_KINDS = ['workerd', 'node', 'deno'] as const;
export type RelayKind = (typeof RELAY_KINDS)[number];

export interface TestRelayOptions {
  readonly token?: string | undefined;
  /** For workerd only. Behaves as on Cloudflare, where the Worker is not told that it listens on loopback. */
  readonly deployed?: boolean;
  /** The folder of a built page to serve. */
  readonly page?: string;
}

export interface TestRelay {
  readonly url: string;
  /** The relay's storage folder, which contains nothing else. */
  readonly folder: string;
  readonly pid: number;
  /** For workerd only. How often a Durable Object has been constructed, which happens again after each hibernation. */
  readonly wakes: number;
  /** Kills the relay, and starts it again with the same port and storage. */
  restart(): Promise<void>;
  close(): Promise<void>;
}

export function denoPath(): string {
  return join(dirname(createRequire(import.meta.url).resolve('deno/package.json')), 'deno');
}

export async function startTestRelay(kind: RelayKind, options: TestRelayOptions = {}): Promise<TestRelay> {
  const scratch = mkdtempSync(join(tmpdir(), 'belay-relay-'));
  const folder = join(scratch, 'storage');
  let port = 0;
  let wakes = 0;

  async function start(): Promise<ChildProcess> {
    const script = [join(import.meta.dirname, 'relay', 'relay-process.ts'), String(port), folder, options.page ?? ''];
    const [program = '', ...args] = await {
      workerd: () => workerdCommand({ scratch, folder, port, loopback: !options.deployed, page: options.page }),
      node: () => [process.execPath, ...script],
      deno: () => [denoPath(), 'run', '--allow-all', '--no-lock', ...script],
    }[kind]();
    const env = { ...process.env, BELAY_RELAY_TOKEN: options.token ?? '', DENO_NO_UPDATE_CHECK: '1' };
    const child = spawn(program, args, { env });
    const kill = (): boolean => child.kill('SIGKILL');
    process.once('exit', kill);
    child.once('exit', () => process.off('exit', kill));

    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    port = await new Promise((resolve, reject) => {
      child.once('error', reject);
      child.once('close', () => reject(new Error(`The ${kind} relay did not start:\n${stderr}`)));
      createInterface(child.stdout).on('line', (line) => {
        if (line.includes('"listen"')) resolve(JSON.parse(line).port);
        else if (line.includes('room built')) wakes++;
      });
    });
    return child;
  }

  let child = await start();
  async function stop(): Promise<void> {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }
  return {
    url: `http://127.0.0.1:${port}`,
    folder,
    get pid(): number {
      return child.pid as number;
    },
    get wakes(): number {
      return wakes;
    },
    async restart(): Promise<void> {
      await stop();
      child = await start();
    },
    async close(): Promise<void> {
      await stop();
      rmSync(scratch, { recursive: true, force: true });
    },
  };
}
