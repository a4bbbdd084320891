// The default policy: work inside the workspace goes ahead, and all else is a question.
import type { Action, Place } from '@belay/agent';
import { judgeCommand } from './commands.ts';
import { judgeRead, judgeWrite, withRealPath } from './paths.ts';
import type { Verdict } from './verdict.ts';

const TOOL = 'tool:';
const START = 'start:';

export function judge(action: Action, place: Place, grants: readonly string[], tool: string = action.kind): Verdict {
  switch (action.kind) {
    case 'none':
      return { decision: 'allow' };
    case 'read':
      return judgeRead(action.path, place, grants);
    case 'write':
      return judgeWrite(action.path, place, grants);
    case 'run':
      return judgeCommand(action.command, grants);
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

/** What a question about this action shows. */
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
