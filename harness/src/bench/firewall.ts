// Drops real packets, inside the benchmark's own network namespace. A stalled proxy would delay packets but lose none.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';

/** This variable names the original namespace, so that the second run can verify that it is in a different one. */
const ORIGINAL_NAMESPACE = 'BELAY_BENCH_OUTSIDE';
const LOOPBACK_UP = 'ip link set lo up';

const namespace = (): string => readlinkSync('/proc/self/ns/net');

export const isRerun = (): boolean => process.env[ORIGINAL_NAMESPACE] !== undefined;

/** Runs this program again, if possible in a new namespace with only loopback, and returns its exit status. */
export async function rerun(env: Readonly<Record<string, string>>): Promise<number> {
  const canIsolate =
    spawnSync('unshare', ['--net', 'sh', '-c', `${LOOPBACK_UP} && nft add table ip trial`]).status === 0;
  const inside = canIsolate ? ['unshare', '--net', 'sh', '-c', `${LOOPBACK_UP} && exec "$@"`, 'sh'] : [];
  const [program = '', ...args] = [...inside, process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const child = spawn(program, args, {
    env: { ...process.env, ...env, [ORIGINAL_NAMESPACE]: namespace() },
    stdio: 'inherit',
  });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, 'exit');
  return status ?? 1;
}

export class Firewall {
  static readonly NEEDS = 'root, unshare, ip and nft';

  /** Returns undefined outside the benchmark's own namespace, so that the host's rules are never changed. */
  static ofOwnNamespace(): Firewall | undefined {
    const outside = process.env[ORIGINAL_NAMESPACE];
    return outside?.startsWith('net:') && outside !== namespace() ? new Firewall() : undefined;
  }

  private constructor() {}

  /** Drops every packet to or from this URL's port, until the returned function is called. */
  drop(url: string): () => void {
    const { port, protocol } = new URL(url);
    const kind = protocol === 'udp:' ? 'udp' : 'tcp';
    const table = `table ip outage_${kind}_${port}`;
    // The rules use the input hook, because the kernel tells the sender about a packet that is dropped on output.
    nft(`${table} {
      chain input {
        type filter hook input priority 0
        ${kind} dport ${port} drop
        ${kind} sport ${port} drop
      }
    }`);
    return () => nft(`delete ${table}`);
  }
}

function nft(script: string): void {
  execFileSync('nft', [script]);
}
