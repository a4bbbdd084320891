// Finds the policies in force in a workspace, and reloads any that changed. The YAML parser loads only when needed.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { realPath, type WorkspaceRoots } from '@belay/workspace';
import type { Call } from './call.ts';
import type { Finding } from './policy/evaluate.ts';
import type { Rules } from './policy/schema.ts';
import type { Sight } from './sight/sight.ts';

export type Scope = 'machine' | 'workspace';

/** A line of a policy that is invalid, or that belay cannot enforce. */
export interface Remark {
  readonly path: string;
  readonly line: number;
  readonly text: string;
}

export interface Policy {
  readonly scope: Scope;
  readonly path: string;
  /** The policy's own file, and the files that it extends. */
  readonly files: readonly string[];
  readonly digest: string;
  /** While a policy has errors, every call is denied. */
  readonly errors: readonly Remark[];
  readonly unenforced: readonly Remark[];
  readonly rules: Rules;
  isCurrent(): boolean;
  /** Returns the strictest result of any of the policy's rules. */
  judge(call: Call, sight: Sight): Finding | undefined;
  hides(path: string, place: WorkspaceRoots): boolean;
}

export const workspacePolicy = (workspace: string): string => join(workspace, '.belay', 'policy.yaml');

export const describeRemark = ({ path, line, text }: Remark): string => `${path}:${line}: ${text}`;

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
