// The job tool: reads, waits for, stops or lists the commands that bash left running.
import * as z from 'zod';
import type { ToolResult } from '../../agent.ts';
import { defineTool, type Tool } from '../tool.ts';
import type { Jobs } from './jobs.ts';

export function jobTool(jobs: Jobs): Tool {
  return defineTool({
    name: 'job',
    description: `Get what a background job has printed since you last looked, and whether it is still running. With \
no id, list the jobs. They last from turn to turn, until belay stops. If one ends after your turn, you are woken.`,
    schema: z.object({
      id: z.int().min(1).optional(),
      wait: z.number().min(0).max(3600).default(0).describe('First wait up to this many seconds for it to end'),
      stop: z.boolean().default(false).describe('End it, with all that it started'),
    }),
    plan: ({ id, wait, stop }, { signal }) => ({
      subject: id === undefined ? 'list' : `${stop ? 'stop' : 'read'} ${id}`,
      // The command was permitted when it started, so reading or stopping it needs no further permission.
      action: { kind: 'read', path: jobs.folder },
      async run(): Promise<ToolResult> {
        if (id === undefined) return jobs.list();
        return stop ? jobs.stop(id, signal) : jobs.read(id, wait, signal);
      },
    }),
  });
}
