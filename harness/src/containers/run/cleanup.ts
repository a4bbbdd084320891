// Removes the containers and networks of this run, and of any earlier run that was killed before it cleaned up.

import { runForWords } from './commands.ts';
import type { Docker } from './docker.ts';

const PREFIX = 'belay-e2e-';

export const namePrefix = (): string => `${PREFIX}${process.pid}`;

export async function removeLeftovers({ env }: Docker): Promise<void> {
  const leftovers = async (...list: string[]): Promise<string[]> =>
    (await runForWords(['docker', ...list, '--filter', `name=^${PREFIX}`], { env })).filter(isLeftOver);
  const containers = await leftovers('ps', '--all', '--format', '{{.Names}}');
  if (containers.length > 0) await runForWords(['docker', 'rm', '--force', ...containers], { env });
  const networks = await leftovers('network', 'ls', '--format', '{{.Name}}');
  if (networks.length > 0) await runForWords(['docker', 'network', 'rm', ...networks], { env });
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
