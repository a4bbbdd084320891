// Works out a command's sandbox from the grants, the policies and the access that its call was given.
import { createPathJudge, listForbiddenBases, policyDigest } from '@belay/guard';
import type { PathRules, Profile, WorkspaceView } from '@belay/sandbox';
import { type Access, ALL_PORTS, isTooWide, parseGrant, realPath, resolvePathTarget } from '@belay/workspace';
import type { ConversationGuard } from '../turn/conversation-guard.ts';

export type PolicyView = Pick<ConversationGuard, 'policies' | 'getRoots'>;

export function buildPathRules(guard: PolicyView): PathRules {
  const { policies } = guard;
  const roots = guard.getRoots('run');
  return {
    digest: policyDigest(policies),
    files: policies.flatMap(({ files }) => files.map(realPath)),
    named: listForbiddenBases(policies, roots),
    judge: createPathJudge(policies, roots),
  };
}

/** A remembered path or port needs no asking. Writing `.git` does, so that the refs are saved first. */
export function buildProfile(
  guard: ConversationGuard,
  given: readonly Access[],
  isReadOnly: boolean,
): Omit<Profile, keyof WorkspaceView | 'workspace' | 'turn'> {
  const { workspace, userHome, added } = guard.getRoots('read');
  const all = [...given, ...guard.grants.flatMap((grant) => parseGrant(grant) ?? [])];
  const targets = (wanted: Access['kind']): string[] =>
    all.flatMap(({ kind, target }) => (kind === wanted ? target : []));
  const paths = (kind: Access['kind']): string[] => targets(kind).map((target) => resolvePathTarget(target, workspace));
  // No checkpoint covers an added folder, so a command must ask to write one (W1).
  const readable = [...added.filter((path) => !isTooWide(path, userHome)), ...paths('read')];
  return {
    readable: isReadOnly ? [...readable, ...paths('write')] : readable,
    writable: isReadOnly ? [] : paths('write'),
    mayWriteGit: given.some(({ kind }) => kind === 'git'),
    ports: targets('port').map(Number).filter(Number.isInteger),
    mayUseLocalPorts: targets('port').includes(ALL_PORTS),
  };
}
