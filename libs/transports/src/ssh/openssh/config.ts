// Reads the user's ssh config for a host, and builds the options for connecting without prompts through jump hosts.
import { execFile } from 'node:child_process';
import type { Environment } from '@belay/home';
import { codeOf } from '@belay/home';

const CONFIG_TIMEOUT_MS = 5_000;
/** A limit is needed because jump hosts can refer to each other in a cycle. */
const MAX_JUMPS = 5;
const HOP = /^(?:ssh:\/\/)?(?:(?<user>.+)@)?\[?(?<host>.+?)\]?(?::(?<port>\d+))?$/;

export const BATCH_OPTIONS: readonly string[] = ['BatchMode=yes', 'StrictHostKeyChecking=yes', 'UpdateHostKeys=no'];

interface Target {
  readonly host: string;
  readonly user?: string | undefined;
  readonly port?: number | string | undefined;
}

export function targetArguments({ host, user, port }: Target): string[] {
  return [...(user ? ['-l', user] : []), ...(port ? ['-p', String(port)] : []), '--', host];
}

/** Runs `ssh -G`. Undefined if ssh is not on PATH. Other failures are ignored, since connecting will report them. */
export function readSshConfig(target: readonly string[], env: Environment): Promise<string | undefined> {
  return new Promise((resolve) => {
    execFile('ssh', ['-G', ...target], { env, timeout: CONFIG_TIMEOUT_MS }, (error, stdout) =>
      resolve(codeOf(error) === 'ENOENT' ? undefined : stdout),
    );
  });
}

/**
 * ssh does not pass its -o options to the ssh that it starts for a ProxyJump. This builds the equivalent ProxyCommand,
 * with the batch options at every hop. The result is empty if there is no jump host.
 */
export async function batchJumpOptions(config: string, env: Environment, depth = 0): Promise<string[]> {
  const hops = /^proxyjump (.+)$/m.exec(config)?.[1]?.split(',') ?? [];
  const { host, user, port } = HOP.exec(hops.pop() ?? '')?.groups ?? {};
  if (!host) return [];
  if (depth === MAX_JUMPS) return ['ProxyCommand=false'];
  const target = targetArguments({ host, user, port });
  const hopConfig = hops.length > 0 ? `proxyjump ${hops.join(',')}` : await readSshConfig(target, env);
  const settings = [...BATCH_OPTIONS, ...(await batchJumpOptions(hopConfig ?? '', env, depth + 1))];
  // Each enclosing ssh turns %% into %.
  const percent = '%'.repeat(2 ** depth);
  const words = [...settings.map((setting) => `-o${setting}`), '-W', `[${percent}h]:${percent}p`, ...target];
  return [`ProxyCommand=ssh ${words.map(quoteWord).join(' ')}`];
}

/** Quotes a word for the user's shell. Backslashes are avoided, because fish interprets them inside single quotes. */
const quoteWord = (word: string): string => (/^[\w=@.-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
