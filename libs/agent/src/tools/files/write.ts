// The write tool: creates a file, or replaces all of one that the model has read.
import * as z from 'zod';
import { defineTool, failedPlan, type Plan, type Tool } from '../tool.ts';
import { matchFormat } from './match-format.ts';
import { FileNotRead, planChange } from './plan-change.ts';
import { findReadState, type ReadState } from './read-state.ts';
import { Path, resolveTarget } from './target.ts';

const UNREAD_MESSAGES: Readonly<Record<Exclude<ReadState, 'whole'>, string>> = {
  none: 'exists, and you have not read all of it: read it, and write it in a later reply, or use edit',
  part: 'has lines that you have not read as they now are: read all of it first, or use edit',
  cut: 'has a line that is too long for read to show, so it cannot be replaced whole: change it with edit or bash',
  changed: 'has changed since you read it: read it again, and keep what is new',
};

export const write: Tool = defineTool({
  name: 'write',
  description: `Create a file and its folders, or replace all of a file that you have read. Its line ends and BOM are \
kept. To change part of a file, use edit.`,
  schema: z.object({ path: Path, content: z.string() }),
  async plan({ path, content }, context): Promise<Plan> {
    if (path.endsWith('/')) return failedPlan(path, `${path} names a folder: write a file in it, or use mkdir.`);
    const target = await resolveTarget(path, context, true);
    return planChange(target, context, (before) => {
      if (!before) return { after: Buffer.from(content), isKnown: true };
      const readState = findReadState(target, before, context);
      if (readState !== 'whole') throw new FileNotRead(`${target.shown} ${UNREAD_MESSAGES[readState]}.`);
      return { after: matchFormat(before, content, target.shown), isKnown: true };
    });
  },
});
