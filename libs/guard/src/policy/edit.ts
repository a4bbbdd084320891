// Edits a policy's YAML text while preserving its comments.
import { type Document, isMap, isScalar, isSeq, Scalar } from 'yaml';
import type * as z from 'zod/mini';
import { guardRefusals } from '../messages.ts';
import { resolveExtends } from './load.ts';
import { parseYaml } from './parse.ts';
import { ENFORCED_RULES, type Rules } from './schema.ts';

/** Short names for the rules that have one obvious list. */
const RULE_ALIASES: Readonly<Record<string, string>> = {
  forbidden_paths: 'forbidden_paths.patterns',
  shell_commands: 'shell_commands.forbidden_patterns',
  secret_patterns: 'secret_patterns.patterns',
};

/** Initial values for a new block, where HushSpec's defaults would deny everything else or enforce nothing. */
const NEW_BLOCK_DEFAULTS: Readonly<Record<string, object>> = {
  'egress.block': { default: 'allow' },
  'path_allowlist.read': { enabled: true, write: ['./**'] },
  'path_allowlist.write': { enabled: true, read: ['**'] },
  'path_allowlist.patch': { enabled: true, read: ['**'], write: ['./**'] },
};

const PATH_LIST = /^(forbidden_paths|path_allowlist)\.|\.skip_paths$/;

function listRuleKeys(): Map<string, z.ZodMiniType> {
  const keys = Object.entries(ENFORCED_RULES).flatMap(([block, schema]) =>
    Object.entries(schema.def.innerType.shape).map(([key, value]) => [`${block}.${key}`, value] as const),
  );
  return new Map(keys.filter(([key]) => !key.endsWith('.when')));
}

/** Appends to a list or sets a value. `merged` is the policy's current rules, including those that it inherits. */
export function addRule(
  text: string,
  merged: Rules,
  name: string,
  values: readonly string[],
  isFolder: (path: string) => boolean = () => false,
): string {
  const known = listRuleKeys();
  const normalized = name
    .toLowerCase()
    .replaceAll('-', '_')
    .replace(/^rules\./, '');
  const rule = Object.hasOwn(RULE_ALIASES, normalized) ? (RULE_ALIASES[normalized] ?? normalized) : normalized;
  const [block = '', key = ''] = rule.split('.');
  const schema = known.get(rule);
  if (!schema) {
    const similar = [...known.keys()].filter((each) => each.startsWith(`${block}.`));
    throw guardRefusals.noRule(
      name,
      similar.length > 0 ? similar : Object.keys(ENFORCED_RULES).map((each) => `${each}.KEY`),
    );
  }
  return editYaml(text, (yaml) => {
    if (!isMap(yaml.get('rules'))) yaml.set('rules', yaml.createNode({}));
    // A block replaces the inherited block, so it must start as a copy. Otherwise adding a ban would lift the others.
    const initial = merged[block as keyof Rules] ?? NEW_BLOCK_DEFAULTS[rule] ?? {};
    if (!yaml.hasIn(['rules', block])) yaml.setIn(['rules', block], yaml.createNode(initial));
    const path = ['rules', block, key];
    if (!schema.safeParse([]).success) return yaml.setIn(path, parseScalar(rule, values));
    if (!yaml.hasIn(path)) yaml.setIn(path, yaml.createNode([]));
    const list = yaml.getIn(path);
    if (!isSeq(list)) return;
    if (list.items.length === 0) list.flow = false;
    if (rule === RULE_ALIASES.secret_patterns) return list.add(yaml.createNode(parseSecretPattern(rule, values)));
    for (const typed of values) {
      // Without a trailing slash, a folder's name would not match the files inside it.
      const value = PATH_LIST.test(rule) && isFolder(typed) ? typed.replace(/\/*$/, '/') : typed;
      if (!list.items.some((item) => isScalar(item) && item.value === value)) list.add(toQuotedScalar(value));
    }
  });
}

/** Makes `extends` absolute, so that a copy of the policy in another folder still extends the same file. */
export function makeExtendsAbsolute(text: string, path: string): string {
  const reference = parseYaml(text).get('extends');
  if (typeof reference !== 'string' || reference.startsWith('~/')) return text;
  const base = resolveExtends(reference, path);
  return base === reference || !base.startsWith('/') ? text : editYaml(text, (yaml) => yaml.set('extends', base));
}

function editYaml(text: string, change: (yaml: Document) => void): string {
  const yaml = parseYaml(text);
  change(yaml);
  const indent = /^( +)[^\s#]/m.exec(text)?.[1]?.length ?? 2;
  const after = yaml.toString({ indent, lineWidth: 0, flowCollectionPadding: false });
  return text.includes('\r\n') ? after.replaceAll('\n', '\r\n') : after;
}

function toQuotedScalar(value: string): Scalar {
  const scalar = new Scalar(value);
  if (!/^\w[\w.-]*$/.test(value)) scalar.type = value.includes('\\') ? 'QUOTE_SINGLE' : 'QUOTE_DOUBLE';
  return scalar;
}

function parseScalar(rule: string, [value, ...more]: readonly string[]): unknown {
  if (value === undefined || more.length > 0) throw guardRefusals.badValues(rule, 'one value');
  if (value === 'true' || value === 'false') return value === 'true';
  return /^-?[\d.]+$/.test(value) ? Number(value) : value;
}

function parseSecretPattern(rule: string, [name, pattern, severity = 'critical', ...more]: readonly string[]): object {
  if (pattern === undefined || more.length > 0)
    throw guardRefusals.badValues(rule, 'NAME PATTERN [critical|error|warn]');
  return { name, pattern: toQuotedScalar(pattern), severity };
}
