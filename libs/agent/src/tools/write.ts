// The write tool: creates a file, or replaces all of one that the model has read.
import * as z from 'zod';
import { NotRead, planChange } from './change.ts';
import { inFormatOf } from './file-format.ts';
import { type Knowledge, knowledgeOf } from './knowledge.ts';
import { Path, targetOf } from './target.ts';
import { defineTool, type Plan, type Tool } from './tool.ts';

const NOT_KNOWN: Readonly<Record<Exclude<Knowledge, 'whole'>, string>> = {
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
  plan({ path, content }, context): Promise<Plan> {
    const target = targetOf(path, context);
    return planChange(target, context, (before) => {
      if (!before) return { after: Buffer.from(content), isKnown: true };
      const knowledge = knowledgeOf(target, before, context);
      if (knowledge !== 'whole') throw new NotRead(`${target.shown} ${NOT_KNOWN[knowledge]}.`);
      return { after: inFormatOf(before, content, target.shown), isKnown: true };
    });
  },
});
