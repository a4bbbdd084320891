// The list tool: the entries of one folder.

import type { Dirent } from 'node:fs';
import { opendir } from 'node:fs/promises';
import { withStablePath } from '@belay/workspace';
import * as z from 'zod';
import type { ToolResult } from '../../agent.ts';
import { counted, defineTool, type Plan, type Tool } from '../tool.ts';
import { Page } from './lines.ts';
import { Path, planToRead, resolveTarget } from './target.ts';

const MAX_ROWS = 2000;

export const list: Tool = defineTool({
  name: 'list',
  readOnly: true,
  description:
    'List one folder, where a folder ends in / and a symbolic link in @. To find files at any depth, use grep.',
  schema: z.object({ path: Path.default('.') }),
  async plan({ path }, context): Promise<Plan> {
    const target = await resolveTarget(path, context);
    return planToRead(target, () => withStablePath(target.real, (stable) => listFolder(stable, context.signal)));
  },
});

async function listFolder(path: string, signal: AbortSignal): Promise<ToolResult> {
  let first: string[] = [];
  let total = 0;
  for await (const entry of await opendir(path)) {
    signal.throwIfAborted();
    total++;
    if (first.push(formatEntry(entry)) > 2 * MAX_ROWS) first = first.sort().slice(0, MAX_ROWS);
  }
  const page = new Page(MAX_ROWS);
  for (const row of first.sort()) if (!page.add(row)) break;
  const more = total > page.lines.length ? [`[And ${total - page.lines.length} more.]`] : [];
  const text = [...page.lines, ...more].join('\n') || '[The folder is empty.]';
  return { status: 'ok', text, summary: counted(total, 'entry', 'entries') };
}

function formatEntry(entry: Dirent): string {
  if (entry.isDirectory()) return `${entry.name}/`;
  return entry.isSymbolicLink() ? `${entry.name}@` : entry.name;
}
