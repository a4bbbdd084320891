// The tool that ends plan mode: it shows the model's plan, and asks the user to approve it (X5).
import { PLAN_TOOL } from '@belay/conversation';
import * as z from 'zod';
import type { ToolResult, Turn } from '../agent.ts';
import { defineTool, failedPlan, type Plan, type Tool } from './tool.ts';

export function proposePlan(turn: Turn): Tool {
  const tool = defineTool({
    name: PLAN_TOOL,
    description: `Show the person your plan, and wait for their answer. Do not also write the plan in your reply. If \
they approve, carry it out. If they deny it with a message, revise it and propose it again. If they deny it without \
one, stop and ask what they would like instead.`,
    schema: z.object({
      plan: z.string().trim().min(1).describe('Markdown: what will change and where, and how you will check it'),
    }),
    async plan({ plan }): Promise<Plan> {
      const limits = await turn.limits?.();
      if (limits?.mode !== 'plan') return failedPlan('', 'The conversation is not in plan mode, so go ahead.');
      return {
        subject: plan.split('\n', 1).join('').replace(/^#+ */, '').slice(0, 200),
        action: { kind: 'none' },
        ask: { title: `Go ahead with the plan above, in ${limits.modeAfterPlan} mode?`, aboutTurn: true },
        async run(): Promise<ToolResult> {
          turn.leavePlanMode?.();
          return {
            status: 'ok',
            text: 'The person approved the plan. Carry it out now.',
            shown: '',
            summary: 'approved',
          };
        },
      };
    },
  });
  return { ...tool, toReply: ({ plan }) => (typeof plan === 'string' ? plan : '') };
}
