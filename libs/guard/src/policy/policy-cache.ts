// Finds the policies in force in a workspace, and reloads any that changed. The YAML parser loads only when needed.
import { lstatSync } from 'node:fs';
import { realPath } from '@belay/workspace';
import { type Policy, type Scope, workspacePolicyPath } from './policy.ts';

export class PolicyCache {
  readonly #machinePath: string;
  readonly #cache = new Map<string, Policy>();

  constructor(machinePath: string) {
    this.#machinePath = machinePath;
  }

  /** The machine's policy comes first. */
  async inForce(workspace: string): Promise<Policy[]> {
    const workspacePath = workspacePolicyPath(workspace);
    const policies = mayExist(this.#machinePath) ? [await this.#load(this.#machinePath, 'machine')] : [];
    if (mayExist(workspacePath) && realPath(workspacePath) !== realPath(this.#machinePath))
      policies.push(await this.#load(workspacePath, 'workspace'));
    return policies;
  }

  async #load(path: string, scope: Scope): Promise<Policy> {
    const cached = this.#cache.get(path);
    if (cached?.isCurrent()) return cached;
    const policy = (await import('./load.ts')).loadPolicy(path, scope);
    this.#cache.set(path, policy);
    return policy;
  }
}

/** A dangling symlink or an unreadable folder counts as existing, so that an unreadable policy blocks tools. */
function mayExist(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ENOTDIR';
  }
}
