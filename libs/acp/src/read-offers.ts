// Asks an agent for its models and modes before it has a conversation, and leaves no empty session behind.
import type { InitializeResponse } from '@agentclientprotocol/sdk';
import type { AgentOffers, AgentPlace } from '@belay/agent';
import { startProcess } from '@belay/workspace/processes';
import * as z from 'zod/mini';
import type { AgentProcess } from './process.ts';
import { parseSelectors, toOffers } from './selectors.ts';

const DELETE_MS = 30_000;

/** Claude and Codex can say what a session would offer without starting one. */
const previewsSchema = z.object({ sessionCapabilities: z.object({ options: z.object({}) }) });

export async function readOffers(
  agentProcess: AgentProcess,
  hello: InitializeResponse,
  place: AgentPlace,
): Promise<AgentOffers> {
  const { agent, program } = agentProcess;
  const cwd = place.workspace;
  if (previewsSchema.safeParse(hello.agentCapabilities).success)
    return toOffers(parseSelectors(await agent.request('session/options', { cwd })));
  const session = await agent.request('session/new', { cwd, mcpServers: [] });
  // OpenCode stores a session before its first message, and deletes one only from its command line.
  if (hello.agentInfo?.name === 'OpenCode' && program.args.at(-1) === 'acp') {
    const [first = '', ...rest] = [...(program.wrapper ?? []), program.command, ...program.args.slice(0, -1)];
    const args = [...rest, 'session', 'delete', session.sessionId];
    const command = { program: first, args, cwd, env: place.environment() ?? process.env };
    // If this fails, an empty session stays in its list.
    startProcess(command, { signal: AbortSignal.timeout(DELETE_MS) })
      .on('error', () => {})
      .stdin.end();
  }
  return toOffers(parseSelectors(session));
}
