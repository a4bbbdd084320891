// A loaded policy, as the rest of the guard sees it.
import { join } from 'node:path';
import type { WorkspaceRoots } from '@belay/workspace';
import type { Call } from '../call.ts';
import type { Sight } from '../sight/sight.ts';
import type { Finding } from './evaluate.ts';
import type { Rules } from './schema.ts';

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
