// One prompt to an agent, from the person's message to the agent's reason for stopping.
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Session as Kept, OutsideTurn, TurnOutcome } from '@belay/agent';
import { Narrator } from './narrator.ts';
import { blocksOf, commandFor, commandIn, messageOf, withContext } from './prompt.ts';
import { sentences } from './sentences.ts';
import type { Session } from './session.ts';

/** An agent that has not heeded a stop by then is ended, which takes two seconds more at most (E3). */
const CANCEL_MS = 1_000;

export const failure = (sentence: string): TurnOutcome => ({ status: 'failed', sentence });

/** A fork has its parent's status, but must not write into its parent's session. */
export function keptSession(agent: string, turn: OutsideTurn): Kept | undefined {
  const { session } = turn.state();
  return session?.agent === agent && session.conversation === turn.conversation ? session : undefined;
}

/** Rejects if the agent answers with an error, or ends. */
export async function exchange(session: Session, turn: OutsideTurn): Promise<TurnOutcome> {
  let overdue: NodeJS.Timeout | undefined;
  const stop = (): void => {
    session.cancel();
    overdue = setTimeout(() => session.process.close(), CANCEL_MS);
  };
  turn.signal.addEventListener('abort', stop);
  try {
    const prompt = (await session.tune(turn)) ?? (await prepare(session, turn));
    if (turn.signal.aborted) return { status: 'done' };
    return typeof prompt === 'string' ? failure(prompt) : await narrate(session, turn, prompt);
  } finally {
    turn.signal.removeEventListener('abort', stop);
    clearTimeout(overdue);
  }
}

/** The prompt, or a sentence. It is on record as sent before it is, so that a crash never sends it afresh. */
async function prepare(session: Session, turn: OutsideTurn): Promise<ContentBlock[] | string> {
  const { name } = session.program;
  const kept = keptSession(name, turn);
  const same = kept?.id === session.id ? kept : undefined;
  const isNew = !same || same.unbriefed === true;
  const wasSent = kept?.turn === turn.id;

  const message = messageOf(turn);
  const asked = commandIn(message);
  const command = asked && commandFor(asked, await session.commands());
  if (turn.task && !command) return sentences.noCommand(name, turn.task.name);
  if (asked && command && wasSent) return sentences.commandInterrupted(asked.name);
  // Anything before a command would make it a message, so a new agent is briefed with the next one.
  const text = command ?? withContext(message, turn, isNew, wasSent);
  const blocks = await blocksOf(text, message.files, turn, session.takesImages);
  await turn.beforeChange();
  if (turn.signal.aborted) return blocks;
  const sent = { agent: name, conversation: turn.conversation, id: session.id, turn: turn.id };
  turn.report({ type: 'session', session: { ...same, ...sent, unbriefed: isNew && command !== undefined } });
  return blocks;
}

async function narrate(session: Session, turn: OutsideTurn, prompt: ContentBlock[]): Promise<TurnOutcome> {
  const { name } = session.program;
  const narrator = new Narrator(name, turn);
  try {
    const reason = await Promise.race([session.prompt(prompt, narrator), narrator.failed]);
    // Some agents cancel their own turn when a call is denied.
    if (reason === 'end_turn' || reason === 'cancelled') return { status: 'done' };
    return failure(sentences.stoppedEarly(name, reason));
  } finally {
    narrator.end(!session.process.alive);
  }
}
