// What the policies say about paths, for the sandbox's mounts, and what the model is told about them.
import type { WorkspaceRoots } from '@belay/workspace';
import { PATH_VERDICTS, type PathEntry, type PathVerdict } from './path-verdict.ts';
import type { Policy } from './policy.ts';

const MAX_LINE_LENGTH = 600;

export function createPathJudge(
  policies: readonly Policy[],
  roots: WorkspaceRoots,
): ((entries: readonly PathEntry[]) => PathVerdict[]) | undefined {
  const relevant = policies.filter(({ limitsPaths }) => limitsPaths);
  if (relevant.length === 0) return undefined;
  return (entries) => {
    const verdicts = relevant.map((policy) => policy.judgePaths(entries, roots));
    return entries.map(
      (_, index) => PATH_VERDICTS.find((verdict) => verdicts.some((each) => each[index] === verdict)) ?? 'none',
    );
  };
}

export const listForbiddenBases = (policies: readonly Policy[], roots: WorkspaceRoots): string[] =>
  policies.flatMap((policy) => policy.listForbiddenBases(roots));

export function describePolicies(policies: readonly Policy[]): string[] {
  return policies.flatMap(({ rules, denials }) => {
    const { forbidden_paths: forbidden, path_allowlist: paths, egress, shell_commands: shell } = rules;
    const line = (isEnabled: unknown, lead: string, values: readonly string[] = []): string[] =>
      isEnabled ? [`${lead}: ${values.join(', ') || 'none'}`.slice(0, MAX_LINE_LENGTH)] : [];
    return [
      ...line(denials?.length, 'Denied', denials),
      ...line(forbidden?.enabled && forbidden.patterns.length, 'Forbidden paths', forbidden?.patterns),
      ...line(paths?.enabled, 'The only paths that may be read', paths?.read),
      ...line(paths?.enabled, 'The only paths that may be written', paths?.write),
      ...line(egress?.enabled && egress.default === 'block', 'The only hosts that may be reached', egress?.allow),
      ...line(egress?.enabled && egress.block.length, 'Blocked hosts', egress?.block),
      ...line(shell?.enabled && shell.forbidden_patterns.length, 'Forbidden commands', shell?.forbidden_patterns),
    ];
  });
}

/** The files of belay's own policies. Claude Code's settings are left out, because Claude writes them itself. */
export const listPolicyFiles = (policies: readonly Policy[]): string[] =>
  policies.flatMap(({ scope, files }) => (scope === 'settings' ? [] : files));
