// `belay policy init`, `add` and `deploy`.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { guardRefusals, placeOf, workspacePolicy } from '@belay/guard';
import { loadPolicy, Revision, type Target } from '@belay/guard/policy';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { Context } from '../context.ts';
import { workspaceOf } from '../guarded.ts';
import { print, remark, tilde } from '../output.ts';
import { describeFaults } from './policy-lint.ts';

interface Flags {
  readonly workspace?: boolean;
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

export async function policyInit(context: Context, preset: string, flags: Flags): Promise<undefined> {
  const target = targetOf(context, flags);
  const revision = Revision.fromPreset(target, preset);
  if (existsSync(target.path) && !flags.force) throw guardRefusals.policyExists(tilde(target.path));
  replace(revision, `Wrote the ${preset} policy`);
}

export async function policyAdd(context: Context, rule: string, values: string[], flags: Flags): Promise<undefined> {
  const target = targetOf(context, flags);
  const revision = Revision.withRule(target, rule, values, placeOf(context.home, context.folder));
  if (revision.after === revision.before) return void print(`${tilde(target.path)} has that already.`);
  save(revision);
  print(difference(revision, target.path));
}

export async function policyDeploy(context: Context, file: string, { dryRun }: Flags): Promise<number> {
  const from = resolve(context.folder, file);
  const linted = loadPolicy(from, 'machine');
  if (linted.errors.length > 0) {
    remark([...describeFaults(linted), 'Nothing was deployed.'].join('\n'));
    return 1;
  }
  const revision = Revision.fromFile(targetOf(context, {}), from);
  const same = revision.after === revision.before;
  print(same ? `${tilde(revision.policy.path)} is the same already.` : difference(revision, from));
  if (!same && !dryRun) replace(revision, 'Deployed');
  return 0;
}

function targetOf(context: Context, { workspace }: Flags): Target {
  return workspace
    ? { path: workspacePolicy(workspaceOf(context)), scope: 'workspace' }
    : { path: context.home.policy, scope: 'machine' };
}

function replace(revision: Revision, done: string): void {
  const old = revision.keepOld();
  save(revision);
  const kept = old ? ` The one before is in ${tilde(old)}.` : '';
  print(`${done} to ${tilde(revision.policy.path)}. It applies from the next call.${kept}`);
}

function save(revision: Revision): void {
  revision.save();
  for (const sentence of describeFaults(revision.policy)) remark(sentence);
}

function difference({ policy, before, after }: Revision, source: string): string {
  const [from = '', to = ''] = [before, after].map((text) => text.replaceAll('\r\n', '\n'));
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(tilde(policy.path), tilde(source), from, to, undefined, undefined, options).trimEnd();
}
