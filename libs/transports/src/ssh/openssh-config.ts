// What the person's ssh config says of a host, and how a dial with nobody there gets through its jump hosts.
import { execFile } from 'node:child_process';
import type { Environment } from '@belay/home';
import { codeOf } from '@belay/home';

const CONFIG_MS = 5_000;
/** Jump hosts can name each other in a ring. */
const MAX_JUMPS = 5;
const HOP = /^(?:ssh:\/\/)?(?:(?<user>.+)@)?\[?(?<host>.+?)\]?(?::(?<port>\d+))?$/;

export const BATCH: readonly string[] = ['BatchMode=yes', 'StrictHostKeyChecking=yes', 'UpdateHostKeys=no'];

interface Target {
  readonly host: string;
  readonly user?: string | undefined;
  readonly port?: number | string | undefined;
}

export function targetOf({ host, user, port }: Target): string[] {
  return [...(user ? ['-l', user] : []), ...(port ? ['-p', String(port)] : []), '--', host];
}

/** Undefined when there is no ssh on PATH. Any other failure is left for the dial, which reports it in ssh's words. */
export function configOf(target: readonly string[], env: Environment): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile('ssh', ['-G', ...target], { env, timeout: CONFIG_MS }, (error, stdout) =>
      resolve(codeOf(error) === 'ENOENT' ? undefined : stdout),
    );
  });
}

/**
 * ssh passes none of its -o settings to the ssh that it starts for a ProxyJump. This is the ProxyCommand that it would
 * have made, with the batch settings at every hop. Empty where there is no jump.
 */
export async function batchJump(config: string, env: Environment, depth = 0): Promise<string[]> {
  const hops = /^proxyjump (.+)$/m.exec(config)?.[1]?.split(',') ?? [];
  const { host, user, port } = HOP.exec(hops.pop() ?? '')?.groups ?? {};
  if (!host) return [];
  if (depth === MAX_JUMPS) return ['ProxyCommand=false'];
  const target = targetOf({ host, user, port });
  const itsConfig = hops.length > 0 ? `proxyjump ${hops.join(',')}` : await configOf(target, env);
  const settings = [...BATCH, ...(await batchJump(itsConfig ?? '', env, depth + 1))];
  // Each ssh further out turns %% into %.
  const percent = '%'.repeat(2 ** depth);
  const words = [...settings.map((setting) => `-o${setting}`), '-W', `[${percent}h]:${percent}p`, ...target];
  return [`ProxyCommand=ssh ${words.map(quoted).join(' ')}`];
}

/** The person's own shell reads it, and fish gives a backslash a meaning even between single quotes. */
const quoted = (word: string): string => (/^[\w=@.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
