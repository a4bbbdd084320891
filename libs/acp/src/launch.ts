// Works out how an agent's process must be started for a turn: which tools it gets, and which files it may not see.
import { relative } from 'node:path';
import type { OutsideTurn } from '@belay/agent';
import type { SharedTools } from '@belay/agent/shared-tools';
import { contains } from '@belay/workspace';
import type { AgentProgram } from './find-agent.ts';
import { messages } from './messages.ts';
import { findNeeds } from './own-needs.ts';

const MAX_NAMED = 5;

export interface Launch {
  readonly program: AgentProgram;
  readonly tools: SharedTools;
  /** A process that was started with other digests is out of date. */
  readonly digests: { readonly tools: string; readonly files: string };
  /** What to tell the user once the process has started. */
  readonly notices: readonly { readonly sentence: string; readonly tone?: 'info' }[];
}

export async function planLaunch(program: AgentProgram, turn: OutsideTurn, tools: SharedTools): Promise<Launch> {
  const { name } = program;
  const files = await turn.hideFiles(findNeeds(program, turn));
  const list = (paths: readonly string[]): string => {
    const named = paths
      .slice(0, MAX_NAMED)
      .map((path) => (contains(turn.workspace, path) && relative(turn.workspace, path)) || path);
    return named.join(', ') + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : '');
  };
  const exposed = files?.exposed ?? [];
  const notices = [
    ...(turn.hasPolicy ? [{ tone: 'info', sentence: messages.policySees(name) } as const] : []),
    ...(files?.hidden.length ? [{ tone: 'info', sentence: messages.hidden(name, list(files.hidden)) } as const] : []),
    ...exposed.map(({ paths, why }) => ({ sentence: messages.notHidden(name, list(paths), why) })),
    ...(files?.whyHomeIsOpen ? [{ sentence: messages.homeIsOpen(name, files.whyHomeIsOpen) }] : []),
  ];
  const digests = {
    tools: tools
      .list()
      .map((tool) => tool.name)
      .join(),
    files: JSON.stringify([files?.digest ?? '', exposed]),
  };
  return { program: { ...program, wrapper: files?.wrapper }, tools, digests, notices };
}
