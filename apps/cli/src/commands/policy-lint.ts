// `belay policy lint`.
import { resolve } from 'node:path';
import {
  describeRemark,
  enabledRules,
  Policies,
  type Policy,
  type Remark,
  strayPolicies,
  workspacePolicy,
} from '@belay/guard';
import type { Context } from '../context.ts';
import { workspaceOf } from '../guarded.ts';
import { print, printJson, tilde } from '../output.ts';

export const NO_POLICY = 'There is no policy here, so only the usual questions apply: `belay policy init` writes one.';

export async function policyLint(
  context: Context,
  file: string | undefined,
  { json }: { readonly json?: boolean },
): Promise<number> {
  const policies = file === undefined ? await inForce(context) : [await named(context, file)];
  const strays = file === undefined ? straysIn(context) : [];
  const ok = strays.length === 0 && policies.every(({ errors }) => errors.length === 0);
  if (json) {
    const listed = policies.map(({ path, scope, errors, unenforced }) => ({ path, scope, errors, unenforced }));
    printJson({ ok, policies: listed, strays });
  } else {
    const lines = policies.flatMap((policy) => [...describeFaults(policy), ...describeSound(policy)]);
    print([...lines, ...strays].join('\n') || NO_POLICY);
  }
  return ok ? 0 : 1;
}

export const inForce = (context: Context): Promise<Policy[]> =>
  new Policies(context.home.policy).inForce(workspaceOf(context));

async function named(context: Context, file: string): Promise<Policy> {
  const path = resolve(workspaceOf(context), file);
  const scope = path === workspacePolicy(workspaceOf(context)) ? 'workspace' : 'machine';
  return (await import('@belay/guard/policy')).loadPolicy(path, scope);
}

export const straysIn = (context: Context): string[] =>
  strayPolicies(context.home.policy, workspaceOf(context)).map(
    (path) => `${tilde(path)} is not read: name it policy.yaml.`,
  );

const shown = (remark: Remark): string => `${describeRemark({ ...remark, path: tilde(remark.path) })}.`;

export const describeFaults = ({ errors, unenforced }: Policy): string[] => [...errors, ...unenforced].map(shown);

function describeSound(policy: Policy): string[] {
  const rules = enabledRules(policy).join(', ') || 'it has no rules';
  return policy.errors.length > 0 ? [] : [`${tilde(policy.path)} is valid: ${rules}.`];
}
