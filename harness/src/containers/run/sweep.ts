// Removes the containers and networks of this run, and of any earlier run that was killed before it cleaned up.
import type { Docker } from './docker.ts';
import { ask } from './programs.ts';

const PREFIX = 'belay-e2e-';

export const namePrefix = (): string => `${PREFIX}${process.pid}`;

export async function sweep({ env }: Docker): Promise<void> {
  const leftovers = async (...list: string[]): Promise<string[]> =>
    (await ask(['docker', ...list, '--filter', `name=^${PREFIX}`], { env })).filter(isLeftOver);
  const containers = await leftovers('ps', '--all', '--format', '{{.Names}}');
  if (containers.length > 0) await ask(['docker', 'rm', '--force', ...containers], { env });
  const networks = await leftovers('network', 'ls', '--format', '{{.Name}}');
  if (networks.length > 0) await ask(['docker', 'network', 'rm', ...networks], { env });
}

function isLeftOver(name: string): boolean {
  const owner = Number.parseInt(name.slice(PREFIX.length), 10);
  try {
    process.kill(owner, 0);
    return owner === process.pid;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
