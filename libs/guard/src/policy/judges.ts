// Runs a policy's rules over everything that the analysis found in a call, within a time limit.
import { contains, realPath, type WorkspaceRoots } from '@belay/workspace';
import type { Call } from '../call.ts';
import { canonical } from '../digest.ts';
import { type SeenPath, type Sight, seePath } from '../sight/sight.ts';
import { timeLimit } from '../time-limit.ts';
import { Evaluator, type Found, strictest } from './evaluate.ts';
import type { Policy } from './policy.ts';
import type { Rules } from './schema.ts';

const LIMIT_MS = 1000;
const TOO_SLOW: Found = {
  decision: 'deny',
  rule: 'policy.too_slow',
  cause: 'its patterns took over a second on this call; simplify them, or make the call smaller',
};

export function judgesOf(rules: Rules, version: string): Pick<Policy, 'judge' | 'hides'> {
  const evaluator = new Evaluator(rules, version);
  const inTime = timeLimit<Found>(LIMIT_MS, TOO_SLOW);
  return {
    judge: (call, sight) => inTime(() => strictest(findings(evaluator, call, sight))),
    hides: (path, place) => {
      const judge = (): Found => strictest(judgePaths(evaluator, [seePath(path, 'read')], place, 'write'));
      return inTime(judge)?.decision === 'deny';
    },
  };
}

function findings(evaluator: Evaluator, { action, place, tool, args }: Call, sight: Sight): Found[] {
  const names = action.kind === 'external' ? [tool, action.name] : [tool];
  const diff = action.kind === 'write' ? action.diff : undefined;
  return [
    // Starting an MCP server is not a tool call, so the rules about tools do not apply to it.
    action.kind === 'start' ? undefined : evaluator.tool(names, () => Buffer.byteLength(canonical(args))),
    ...[...sight.commands].map((command) => evaluator.shell(command)),
    ...judgePaths(evaluator, sight.paths, place, tool === 'edit' ? 'patch' : 'write'),
    ...[...sight.hosts].map((host) => evaluator.egress(host)),
    ...sight.texts.map((text) => evaluator.secrets(text, place)),
    ...(diff === undefined ? [] : [evaluator.patch(diff), evaluator.secrets(addedBy(diff), place, sight.paths[0])]),
  ];
}

function judgePaths(
  evaluator: Evaluator,
  paths: readonly SeenPath[],
  place: WorkspaceRoots,
  change: 'write' | 'patch',
): Found[] {
  const forbidden = evaluator.forbiddenPaths(place);
  // The conversation's folder holds attachments and long output, whose paths no allowlist could list in advance.
  const isKept = (real: string): boolean => place.folder !== place.workspace && contains(realPath(place.folder), real);
  const listed = (seen: SeenPath): Found => {
    if (seen.use === 'write') return evaluator.pathAllowlist(seen, change, place);
    const found = seen.use === 'read' ? evaluator.pathAllowlist(seen, 'read', place) : undefined;
    return found?.decision === 'deny' && isKept(seen.real) ? undefined : found;
  };
  return paths.flatMap((seen) => [forbidden(seen), listed(seen)]);
}

/** Only the added lines are scanned for secrets, so that removing a secret from a file is allowed. */
const addedBy = (diff: string): string =>
  diff
    .split('\n')
    .flatMap((line) => (line.startsWith('+') ? line.slice(1) : []))
    .join('\n');
