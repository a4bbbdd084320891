// Describes the hardware and software that the benchmark ran on.
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, release, totalmem, type } from 'node:os';
import type { Runtime } from '../../machine.ts';
import { denoPath } from '../../relays.ts';
import { PEER_PACKAGES } from '../install.ts';

export const RUNTIME_NAMES: Readonly<Record<Runtime, string>> = { node: 'Node', deno: 'Deno' };

export function describeHost(): string {
  const deno = execFileSync(denoPath(), ['-V'], { encoding: 'utf8' }).replace('deno', '').trim();
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${hardware}, ${type()} ${/^\d+\.\d+/.exec(release())}, Node ${process.versions.node} and Deno ${deno}`;
}

export function describePeers(): string {
  const { '@openai/codex': codex, 'opencode-ai': opencode, 'y-partyserver': party } = PEER_PACKAGES;
  const pi = PEER_PACKAGES['@earendil-works/pi-coding-agent'];
  return `Codex ${codex}, OpenCode ${opencode}, pi ${pi}, y-partyserver ${party}, and Debian's ssh, tmux and mosh`;
}
