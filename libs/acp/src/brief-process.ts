// Starts an agent only to ask it something, apart from any conversation's session, and ends it again.
import type * as acp from '@agentclientprotocol/sdk';
import type { AgentPlace } from '@belay/agent';
import { final, Refusal } from '@belay/wire';
import { describeFailedStart } from './describe-error.ts';
import { findAgent } from './find-agent.ts';
import { messages } from './messages.ts';
import { greet } from './open-session.ts';
import { findNeeds } from './own-needs.ts';
import { AgentProcess, type Listener } from './process.ts';

/** Includes the time that the agent takes to start its MCP servers. */
export const START_SECONDS = 90;

const UNHEARD: Omit<Listener, 'update'> = {
  permit: async () => ({ outcome: 'cancelled' }),
  elicit: async () => ({ action: 'cancel' }),
  signal: () => {},
  errorOutput: () => {},
};

export interface Inquiry {
  readonly name: string;
  readonly place: AgentPlace;
  /** belay's version. */
  readonly version: string;
  readonly signal?: AbortSignal;
}

/** Rejects with a refusal that says what to do. */
export async function withBriefProcess<T>(
  { name, place, version, signal }: Inquiry,
  ask: (process: AgentProcess, hello: acp.InitializeResponse) => Promise<T>,
  update: (update: acp.SessionUpdate) => void = () => {},
): Promise<T> {
  const program = findAgent(name, place.settings());
  if (typeof program === 'string') throw final('no-agent', program);
  const files = await place.hideFiles(findNeeds(program, place));
  signal?.throwIfAborted();
  const process = new AgentProcess({ ...program, wrapper: files?.wrapper }, place, { ...UNHEARD, update });
  const timeout = AbortSignal.timeout(START_SECONDS * 1000);
  const close = (): void => process.close();
  for (const each of [timeout, signal]) each?.addEventListener('abort', close);
  try {
    return await ask(process, await greet(process, version));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if (timeout.aborted) throw final('no-agent', messages.wouldNotStart(program, `no answer in ${START_SECONDS} s`));
    throw final('no-agent', await describeFailedStart(process, error, place));
  } finally {
    for (const each of [timeout, signal]) each?.removeEventListener('abort', close);
    close();
    // An agent may lock a session that it has loaded, until it exits.
    await process.ended;
  }
}
