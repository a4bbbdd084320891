// The default policy: work inside the workspace goes ahead, and all else is a question.
import type { Action, Place } from '@belay/agent';
import { judgeCommand } from './commands.ts';
import { judgeRead, judgeWrite } from './paths.ts';
import type { Verdict } from './verdict.ts';

export function judge(action: Action, place: Place, grants: readonly string[]): Verdict {
  switch (action.kind) {
    case 'none':
      return { decision: 'allow' };
    case 'read':
      return judgeRead(action.path, place, grants);
    case 'write':
      return judgeWrite(action.path, place, grants);
    case 'run':
      return judgeCommand(action.command, grants);
  }
}
