// nftables rules for containers: blocking inbound connections, cutting two hosts apart, and counting traffic.
import type { Host } from './host.ts';

export interface Cut {
  heal(): Promise<void>;
}

export async function blockInbound(host: Host): Promise<void> {
  await nft(host, 'include "/etc/no-inbound.nft"');
}

export async function openPort(host: Host, port: number): Promise<void> {
  await nft(host, `add element inet firewall open { ${port} }`);
}

/** How many connection attempts the rules of `blockInbound` have dropped. */
export async function countRefusedPackets(host: Host): Promise<number> {
  return Number(/packets (\d+)/.exec(await nft(host, 'list counter inet firewall refused'))?.[1]);
}

/** Silently drops every packet between two hosts. Each drops on arrival, since a sender can detect its own filter. */
export async function cut(one: Host, other: Host): Promise<Cut> {
  return combineCuts(await Promise.all([addFilter(one, other, 'cut', 'drop'), addFilter(other, one, 'cut', 'drop')]));
}

/** Drops packets from `from` to `to` once this many more bytes have arrived, to cut a transfer part-way. */
export function cutAfter(bytes: number, from: Host, to: Host): Promise<Cut> {
  return addFilter(from, to, 'cut', `quota over ${bytes} bytes drop`);
}

/** Starts counting the bytes that `to` accepts from `from`. Resolves with a function that reads the count. */
export async function startMeter(from: Host, to: Host): Promise<() => Promise<number>> {
  await addFilter(from, to, 'meter', 'counter');
  return async () => Number(/bytes (\d+)/.exec(await nft(to, `list table ip meter_${from.name}`))?.[1]);
}

const PRIORITIES = { cut: -20, meter: -10 } as const;

async function addFilter(from: Host, to: Host, job: keyof typeof PRIORITIES, verdict: string): Promise<Cut> {
  const table = `table ip ${job}_${from.name}`;
  const hook = `type filter hook input priority ${PRIORITIES[job]}`;
  await nft(to, `${table} { chain input { ${hook}; ip saddr ${from.address} ${verdict}; }; }`);
  return { heal: async () => void (await nft(to, `delete ${table}`)) };
}

function combineCuts(cuts: readonly Cut[]): Cut {
  return { heal: async () => void (await Promise.all(cuts.map((each) => each.heal()))) };
}

function nft(host: Host, rules: string): Promise<string> {
  return host.run('echo "$RULES" | nft --file -', { root: true, env: { RULES: rules } });
}
