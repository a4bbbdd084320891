// The default rules, which the manual calls the usual questions: work in the workspace is allowed, and the rest asks.
import type { Action, WorkspaceRoots } from '@belay/workspace';
import type { Call } from './call.ts';
import { judgeCommand } from './commands.ts';
import { judgeRead, judgeWrite, withRealPath } from './paths.ts';
import type { Verdict } from './verdict.ts';

const TOOL = 'tool:';
const START = 'start:';
const ASKED = 'asked:';
const ASKED_ABOUT = {
  read: { title: 'Read this?', label: 'reading in this workspace' },
  write: { title: 'Change this file?', label: 'changes in this workspace' },
};

/**
 * An outside agent may request approval for a read or write that the default rules would allow. It does so because of
 * its own mode or settings, so the call is still a question.
 */
export function judgeCall({ action, place, tool, asked }: Call, grants: readonly string[]): Verdict {
  const verdict = judge(action, place, grants, tool);
  if (!asked || (action.kind !== 'read' && action.kind !== 'write')) return verdict;
  const grant = ASKED + action.kind;
  if (grants.includes(grant) || judge(action, place, []).decision === 'ask') return verdict;
  const { title, label } = ASKED_ABOUT[action.kind];
  return { decision: 'ask', title, subject: subjectOf(action), always: { label, grants: [grant] } };
}

export function judge(
  action: Action,
  place: WorkspaceRoots,
  grants: readonly string[],
  tool: string = action.kind,
): Verdict {
  switch (action.kind) {
    case 'none':
      return { decision: 'allow' };
    case 'read':
      return judgeRead(action.path, place, grants);
    case 'write':
      return judgeWrite(action.path, place, grants);
    case 'run':
      return judgeCommand(action.command, grants, place.workspace);
    case 'external': {
      if (grants.includes(TOOL + tool)) return { decision: 'allow' };
      const always = { label: tool, grants: [TOOL + tool] };
      return { decision: 'ask', title: `Call ${tool}?`, subject: subjectOf(action), always };
    }
    case 'start': {
      if (grants.includes(START + action.digest)) return { decision: 'allow' };
      const title = `Start the MCP server ${action.server}, which this workspace's .mcp.json names?`;
      const always = { label: 'this server, until its command changes', grants: [START + action.digest] };
      return { decision: 'ask', title, subject: action.shown, always };
    }
  }
}

/** The text that a question about this action displays. */
export function subjectOf(action: Action): string {
  switch (action.kind) {
    case 'none':
      return '';
    case 'run':
      return action.command;
    case 'external':
      return JSON.stringify(action.args ?? {}, null, 2);
    case 'start':
      return action.shown;
    default:
      return withRealPath(action.path);
  }
}
