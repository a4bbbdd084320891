// Reads the listening ports and Unix sockets of a process's network from /proc.
import { readFileSync } from 'node:fs';

const LISTENING = '0A';
const IPV6_LOOPBACK = '00000000000000000000000001000000';

/** Maps each listening port to an address at which it can be reached. */
export function listListeningPorts(pid: number | 'self'): Map<number, string> {
  const ports = new Map<number, string>();
  for (const [, local = '', , state] of [...readTable(pid, 'tcp6'), ...readTable(pid, 'tcp')]) {
    const [address = '', port = ''] = local.split(':');
    if (state === LISTENING) ports.set(Number.parseInt(port, 16), toHost(address));
  }
  return ports;
}

/** Lists the paths that Unix sockets were bound to. A relative one is as its program gave it. */
export function listSocketPaths(pid: number | 'self'): string[] {
  return [...new Set(readTable(pid, 'unix').map((fields) => fields.slice(7).join(' ')))].filter(Boolean);
}

function toHost(address: string): string {
  if (address === IPV6_LOOPBACK) return '::1';
  // The last four bytes are an IPv4 address, least significant first, or zeros for any address.
  const ipv4 = Buffer.from(address.slice(-8), 'hex').reverse().join('.');
  return ipv4.startsWith('127.') ? ipv4 : '127.0.0.1';
}

function readTable(pid: number | 'self', name: string): string[][] {
  try {
    return readFileSync(`/proc/${pid}/net/${name}`, 'utf8')
      .split('\n')
      .slice(1)
      .map((line) => line.trim().split(/ +/));
  } catch {
    // The process has ended, or the system has no IPv6 or no /proc.
    return [];
  }
}
