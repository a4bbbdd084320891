// What a lint looks at besides a policy's own faults.
import { existsSync } from 'node:fs';
import { type Policy, workspacePolicy } from './policies.ts';

/** Files that someone takes for a policy, and belay does not read. */
export function strayPolicies(machinePolicy: string, workspace: string): string[] {
  return [...new Set([machinePolicy, workspacePolicy(workspace)])]
    .map((path) => path.replace(/yaml$/, 'yml'))
    .filter((path) => existsSync(path));
}

export const enabledRules = ({ rules }: Policy): string[] =>
  Object.entries(rules).flatMap(([name, block]) => (block?.enabled ? name : []));
