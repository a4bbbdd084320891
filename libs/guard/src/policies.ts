// Finds the policies in force in a workspace, and reloads any that changed. The YAML parser loads only when needed.
import { lstatSync } from 'node:fs';
import { realPath } from '@belay/workspace';
import { type Policy, type Scope, workspacePolicy } from './policy/policy.ts';

export class Policies {
  readonly #machine: string;
  readonly #loaded = new Map<string, Policy>();

  constructor(machine: string) {
    this.#machine = machine;
  }

  /** The machine's policy comes first. */
  async inForce(workspace: string): Promise<Policy[]> {
    const own = workspacePolicy(workspace);
    const policies = isThere(this.#machine) ? [await this.#load(this.#machine, 'machine')] : [];
    if (isThere(own) && realPath(own) !== realPath(this.#machine)) policies.push(await this.#load(own, 'workspace'));
    return policies;
  }

  async #load(path: string, scope: Scope): Promise<Policy> {
    const known = this.#loaded.get(path);
    if (known?.isCurrent()) return known;
    const policy = (await import('./policy/load.ts')).loadPolicy(path, scope);
    this.#loaded.set(path, policy);
    return policy;
  }
}

/**
 * A dangling symlink or an unreadable folder counts as existing, so that a policy which cannot be read blocks tools.
 */
function isThere(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ENOTDIR';
  }
}
