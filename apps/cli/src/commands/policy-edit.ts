// `belay policy init`, `add` and `deploy`. None of them saves a policy that is not valid.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { guardRefusals, type Policy, realPath, type Scope, unenforcedIn, workspacePolicy } from '@belay/guard';
import {
  EMPTY_POLICY,
  loadPolicy,
  PRESET_NAMES,
  presetText,
  readSource,
  withFullBase,
  withRule,
} from '@belay/guard/policy';
import { replaceFile } from '@belay/home';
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

const targetOf = (context: Context, { workspace }: Flags): [path: string, scope: Scope] =>
  workspace ? [workspacePolicy(workspaceOf(context)), 'workspace'] : [context.home.policy, 'machine'];

export async function policyInit(context: Context, preset: string, flags: Flags): Promise<undefined> {
  const text = presetText(preset.toLowerCase());
  if (!text) throw guardRefusals.noPreset(preset, PRESET_NAMES);
  const [path, scope] = targetOf(context, flags);
  if (existsSync(path) && !flags.force) throw guardRefusals.policyExists(tilde(path));
  const policy = loadPolicy(path, scope, text);
  const kept = keepCopy(path);
  save(policy, text);
  print(`Wrote the ${preset} policy to ${tilde(path)}. It applies from the next call.${kept}`);
}

export async function policyAdd(context: Context, rule: string, values: string[], flags: Flags): Promise<undefined> {
  const [path, scope] = targetOf(context, flags);
  const there = existsSync(path);
  const { rules } = valid(loadPolicy(path, scope, there ? undefined : EMPTY_POLICY));
  const before = there ? readSource(path).text : '';
  const isFolder = (typed: string): boolean => {
    const full = resolve(workspaceOf(context), typed.replace(/^~(?=\/|$)/, homedir));
    return typed !== '' && existsSync(full) && statSync(full).isDirectory();
  };
  const after = withRule(before || EMPTY_POLICY, rules, rule, values, isFolder);
  if (after === before) return void print(`${tilde(path)} has that already.`);
  save(valid(loadPolicy(path, scope, after)), after);
  print(difference(path, before, path, after));
}

export async function policyDeploy(context: Context, file: string, { dryRun }: Flags): Promise<number> {
  const [from, path] = [resolve(context.folder, file), context.home.policy];
  const linted = loadPolicy(from, 'machine');
  if (linted.errors.length > 0) {
    remark([...describeFaults(linted), 'Nothing was deployed.'].join('\n'));
    return 1;
  }
  const [before, after] = [readSource(path).text, withFullBase(readSource(from).text, from)];
  const policy = valid(loadPolicy(path, 'machine', after));
  print(before === after ? `${tilde(path)} is the same already.` : difference(path, before, from, after));
  if (dryRun || before === after) return 0;
  const kept = keepCopy(path);
  save(policy, after);
  print(`Deployed to ${tilde(path)}. It applies from the next call.${kept}`);
  return 0;
}

function valid(policy: Policy): Policy {
  if (policy.errors[0]) throw guardRefusals.notChanged(policy.errors[0]);
  return policy;
}

/** Through a link, since a policy may live among dot files that are kept in git. */
function save(policy: Policy, text: string): void {
  replaceFile(realPath(policy.path), text);
  for (const sentence of unenforcedIn([policy])) remark(sentence);
}

/** Returns a sentence to add, if there was anything to keep. */
function keepCopy(path: string): string {
  if (!existsSync(path)) return '';
  replaceFile(`${path}.old`, readFileSync(path));
  return ` The one before is in ${tilde(path)}.old.`;
}

function difference(oldPath: string, before: string, newPath: string, after: string): string {
  const [from = '', to = ''] = [before, after].map((text) => text.replaceAll('\r\n', '\n'));
  const options = { context: 2, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(tilde(oldPath), tilde(newPath), from, to, undefined, undefined, options).trimEnd();
}
