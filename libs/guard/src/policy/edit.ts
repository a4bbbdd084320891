// Edits a policy's YAML text while preserving its comments.
import { type Document, isMap, isScalar, isSeq, Scalar } from 'yaml';
import type * as z from 'zod/mini';
import { guardRefusals } from '../sentences.ts';
import { locate } from './load.ts';
import { parseYaml } from './parse.ts';
import { ENFORCED_RULES, type Rules } from './schema.ts';

/** Short names for the rules that have one obvious list. */
const SHORT: Readonly<Record<string, string>> = {
  forbidden_paths: 'forbidden_paths.patterns',
  shell_commands: 'shell_commands.forbidden_patterns',
  secret_patterns: 'secret_patterns.patterns',
};

/** Initial values for a new block, where HushSpec's defaults would deny everything else or enforce nothing. */
const SEEDS: Readonly<Record<string, object>> = {
  'egress.block': { default: 'allow' },
  'path_allowlist.read': { enabled: true, write: ['./**'] },
  'path_allowlist.write': { enabled: true, read: ['**'] },
  'path_allowlist.patch': { enabled: true, read: ['**'], write: ['./**'] },
};

const PATH_LIST = /^(forbidden_paths|path_allowlist)\.|\.skip_paths$/;

function keysOfRules(): Map<string, z.ZodMiniType> {
  const keys = Object.entries(ENFORCED_RULES).flatMap(([block, schema]) =>
    Object.entries(schema.def.innerType.shape).map(([key, value]) => [`${block}.${key}`, value] as const),
  );
  return new Map(keys.filter(([key]) => !key.endsWith('.when')));
}

/** Appends to a list or sets a value. `merged` is the policy's current rules, including those that it inherits. */
export function withRule(
  text: string,
  merged: Rules,
  name: string,
  values: readonly string[],
  isFolder: (path: string) => boolean = () => false,
): string {
  const known = keysOfRules();
  const spelt = name
    .toLowerCase()
    .replaceAll('-', '_')
    .replace(/^rules\./, '');
  const rule = Object.hasOwn(SHORT, spelt) ? (SHORT[spelt] ?? spelt) : spelt;
  const [block = '', key = ''] = rule.split('.');
  const schema = known.get(rule);
  if (!schema) {
    const near = [...known.keys()].filter((each) => each.startsWith(`${block}.`));
    throw guardRefusals.noRule(name, near.length > 0 ? near : Object.keys(ENFORCED_RULES).map((each) => `${each}.KEY`));
  }
  return edited(text, (yaml) => {
    if (!isMap(yaml.get('rules'))) yaml.set('rules', yaml.createNode({}));
    // A block replaces the inherited block, so it must start as a copy. Otherwise adding a ban would lift the others.
    const seed = merged[block as keyof Rules] ?? SEEDS[rule] ?? {};
    if (!yaml.hasIn(['rules', block])) yaml.setIn(['rules', block], yaml.createNode(seed));
    const path = ['rules', block, key];
    if (!schema.safeParse([]).success) return yaml.setIn(path, scalarFor(rule, values));
    if (!yaml.hasIn(path)) yaml.setIn(path, yaml.createNode([]));
    const list = yaml.getIn(path);
    if (!isSeq(list)) return;
    if (list.items.length === 0) list.flow = false;
    if (rule === SHORT.secret_patterns) return list.add(yaml.createNode(secretOf(rule, values)));
    for (const typed of values) {
      // Without a trailing slash, a folder's name would not match the files inside it.
      const value = PATH_LIST.test(rule) && isFolder(typed) ? typed.replace(/\/*$/, '/') : typed;
      if (!list.items.some((item) => isScalar(item) && item.value === value)) list.add(quoted(value));
    }
  });
}

/** Makes `extends` absolute, so that a copy of the policy in another folder still extends the same file. */
export function withFullBase(text: string, path: string): string {
  const reference = parseYaml(text).get('extends');
  if (typeof reference !== 'string' || reference.startsWith('~/')) return text;
  const base = locate(reference, path);
  return base === reference || !base.startsWith('/') ? text : edited(text, (yaml) => yaml.set('extends', base));
}

function edited(text: string, change: (yaml: Document) => void): string {
  const yaml = parseYaml(text);
  change(yaml);
  const indent = /^( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2;
  const after = yaml.toString({ indent, lineWidth: 0, flowCollectionPadding: false });
  return text.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after;
}

function quoted(value: string): Scalar {
  const scalar = new Scalar(value);
  if (!/^\w[\w.-]*$/.test(value)) scalar.type = value.includes('\\') ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
  return scalar;
}

function scalarFor(rule: string, [value, ...more]: readonly string[]): unknown {
  if (value === undefined || more.length > 0) throw guardRefusals.badValues(rule, 'one value');
  if (value === 'true' || value === 'false') return value === 'true';
  return /^-?[\d.]+$/.test(value) ? Number(value) : value;
}

function secretOf(rule: string, [name, pattern, severity = 'critical', ...more]: readonly string[]): object {
  if (pattern === undefined || more.length > 0)
    throw guardRefusals.badValues(rule, 'NAME PATTERN [critical|error|warn]');
  return { name, pattern: quoted(pattern), severity };
}
