// Finds the parts of a valid policy that belay does not enforce.

import type { Link } from './parse.ts';
import type { Remark, Scope } from './policy.ts';
import { FOREIGN_RULES, type Rules } from './schema.ts';

const BUILT_IN_TOOL = /^(bash|job|read|write|edit|grep|list|link_send|link_inbox)$/i;

type Note = readonly [keys: readonly string[], text: string];

/** The chain starts with the policy itself, whose blocks replace the blocks that it inherits. */
export function unenforcedBy(chain: readonly Link[], scope: Scope): Remark[] {
  const replaced = new Set<string>();
  return chain.flatMap(({ document, at }) => {
    const blocks = Object.entries(document.rules ?? {}).filter(([name]) => !replaced.has(name));
    for (const [name] of blocks) replaced.add(name);
    const extensions = Object.keys(document.extensions ?? {}).map(
      (name): Note => [['extensions', name], 'is not enforced: belay has no HushSpec extensions'],
    );
    const notes = [...notesOn(Object.fromEntries(blocks), scope), ...extensions];
    return notes.map(([keys, text]) => at(keys, `${keys.join('.')} ${text}`)).sort((a, b) => a.line - b.line);
  });
}

function notesOn(rules: Rules, scope: Scope): Note[] {
  const notes: Note[] = [];
  const note = (holds: unknown, key: string, text: string): void => {
    if (holds) notes.push([['rules', ...key.split('.')], text]);
  };
  for (const [name, block] of Object.entries(rules)) {
    if (!block?.enabled) continue;
    if (name in FOREIGN_RULES) note(true, name, 'is not enforced: belay cannot see such actions');
    else note('when' in block, `${name}.when`, 'is not evaluated, so the rule always applies');
  }
  const { path_allowlist: paths, tool_access: tools, egress, human_in_loop: human } = rules;
  const listed = paths && [...paths.read, ...paths.write, ...paths.patch].length > 0;
  note(listed && !paths.enabled, 'path_allowlist', 'is not enforced until it has `enabled: true`');
  for (const key of ['allow', 'block', 'require_confirmation'] as const) {
    const starred = tools?.[key].some((name) => name.includes('*'));
    note(starred, `tool_access.${key}`, 'takes exact names, so one with * matches nothing');
    const miscased = tools?.[key].find((name) => BUILT_IN_TOOL.test(name) && !tools[key].includes(name.toLowerCase()));
    note(
      miscased,
      `tool_access.${key}`,
      `takes exact names, so ${miscased} does not match belay's ${miscased?.toLowerCase()}`,
    );
  }
  for (const key of ['allow', 'block'] as const) {
    const overlong = egress?.[key].some((host) => /[/,\s]|:\d+$/.test(host));
    note(overlong, `egress.${key}`, 'takes one host in each entry, so a URL, a port or a list matches nothing');
  }
  const loosens = 'is not enforced: a workspace can only tighten the policy';
  note(scope === 'workspace' && human?.skip_confirmation.length, 'human_in_loop.skip_confirmation', loosens);
  note(scope === 'workspace' && human?.on_timeout === 'allow', 'human_in_loop.on_timeout', loosens);
  return notes;
}
