// Really drops packets, inside a network namespace of the benchmark's own. A proxy that stalls loses none.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readlinkSync } from 'node:fs';

/** Names the namespace that the benchmark left, so that it can prove that it is in another. */
const OUTSIDE = 'BELAY_BENCH_OUTSIDE';
const LOOPBACK_UP = 'ip link set lo up';

const namespace = (): string => readlinkSync('/proc/self/ns/net');

export const isRerun = (): boolean => process.env[OUTSIDE] !== undefined;

/** Runs this program again, in a new namespace that has only loopback if it can, and resolves with its status. */
export async function rerun(env: Readonly<Record<string, string>>): Promise<number> {
  const can = spawnSync('unshare', ['--net', 'sh', '-c', `${LOOPBACK_UP} && nft add table ip trial`]).status === 0;
  const inside = can ? ['unshare', '--net', 'sh', '-c', `${LOOPBACK_UP} && exec "$@"`, 'sh'] : [];
  const [program = '', ...args] = [...inside, process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const child = spawn(program, args, { env: { ...process.env, ...env, [OUTSIDE]: namespace() }, stdio: 'inherit' });
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  const [status] = await once(child, 'exit');
  return status ?? 1;
}

export class Firewall {
  static readonly NEEDS = 'root, unshare, ip and nft';

  /** Undefined anywhere else, because the host's own rules are never touched. */
  static ofOwnNamespace(): Firewall | undefined {
    const outside = process.env[OUTSIDE];
    return outside?.startsWith('net:') && outside !== namespace() ? new Firewall() : undefined;
  }

  private constructor() {}

  /** Drops every packet to or from this URL's port, until the function that it returns is called. */
  drop(url: string): () => void {
    const { port, protocol } = new URL(url);
    const kind = protocol === 'udp:' ? 'udp' : 'tcp';
    const table = `table ip outage_${kind}_${port}`;
    // On the way in, since a sender is told of a drop on the way out.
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
