// The write tool: creates a file, or replaces all of one.
import * as z from 'zod';
import { planChange } from './change.ts';
import { Path, targetOf } from './target.ts';
import { defineTool, type Tool } from './tool.ts';

export const write: Tool = defineTool({
  name: 'write',
  description: 'Create a file and its folders, or replace all of a file. To change part of one, use edit.',
  schema: z.object({ path: Path, content: z.string() }),
  plan: ({ path, content }, context) => planChange(targetOf(path, context), () => Buffer.from(content)),
});
