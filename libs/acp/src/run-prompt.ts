// Runs one turn on an outside agent, from the user's message or the agent's first move to its stop reason.
import type { ContentBlock } from '@agentclientprotocol/sdk';
import type { Choices, OutsideSession as Kept, OutsideTurn, TurnOutcome } from '@belay/agent';
import {
  formatSlashCommand,
  type Message,
  markRepeat,
  parseSlashCommand,
  readMessage,
  toContentBlocks,
  withContext,
} from './build-prompt.ts';
import { Exchange } from './exchange.ts';
import { messages } from './messages.ts';
import { formatReopen } from './own-commands.ts';
import type { AcpSession } from './session.ts';

/** An agent that ignores a stop for this long is killed, which takes at most two more seconds (E3). */
const CANCEL_MS = 1_000;

const OWN_WORK: Message = {
  text: '<belay>\nYou had gone on by yourself, with no new message.\n</belay>',
  files: [],
  asides: [],
};

export const failure = (sentence: string): TurnOutcome => ({ status: 'failed', sentence });

/** A fork inherits its parent's status, but must not write into its parent's session. */
export function storedSession(agent: string, turn: OutsideTurn): Kept | undefined {
  const { session } = turn.state();
  return session?.agent === agent && session.conversation === turn.conversation ? session : undefined;
}

/** Rejects if the agent responds with an error, or exits. */
export async function runPrompt(session: AcpSession, turn: OutsideTurn): Promise<TurnOutcome> {
  let overdue: NodeJS.Timeout | undefined;
  const stop = (): void => {
    session.cancel();
    overdue = setTimeout(() => session.process.close(), CANCEL_MS);
  };
  turn.signal.addEventListener('abort', stop);
  try {
    if (turn.isUnprompted && session.unclaimed) return await followOwnWork(session, turn);
    const prompt = (await session.applyChoices(turn)) ?? (await prepare(session, turn));
    if (turn.signal.aborted) return { status: 'done' };
    if (typeof prompt === 'string') return failure(prompt);
    const before = session.current;
    const outcome = await exchange(session, turn, prompt);
    if (prompt[0]?.type === 'text' && prompt[0].text.startsWith('/')) keepChanges(before, session.current, turn);
    return outcome;
  } finally {
    turn.signal.removeEventListener('abort', stop);
    clearTimeout(overdue);
  }
}

/**
 * Returns the prompt or an error message. It is recorded as sent first, so that a crash never sends it as new again.
 */
async function prepare(session: AcpSession, turn: OutsideTurn): Promise<ContentBlock[] | string> {
  const { name } = session.program;
  const kept = storedSession(name, turn);
  const same = kept?.id === session.id ? kept : undefined;
  const isNew = !same || same.unbriefed === true;
  // An unprompted turn gets here only if the process that began it has gone.
  const wasSent = turn.isUnprompted || kept?.turn === turn.id;

  const message = turn.isUnprompted ? OWN_WORK : readMessage(turn);
  const asked = parseSlashCommand(message);
  // A window removes the agent's name from `/claude:model` only once the agent has listed its commands.
  const own = asked?.name.startsWith(`${name}:`) ? { ...asked, name: asked.name.slice(name.length + 1) } : asked;
  const command = own && formatSlashCommand(own, await session.commands());
  if (turn.task && !command) return messages.noCommand(name, turn.task.name);
  // A model that was sent `/undo` as text might try to do it.
  if (own && !command && !own.argument && !wasSent) return messages.notItsCommand(name, own.name);
  if (asked && command && wasSent) return messages.commandInterrupted(asked.name);
  // Text before a slash command would turn it into a message, so a new agent gets the recap with the next message.
  const text = command ?? withContext(same?.failed ? markRepeat(message) : message, turn, isNew, wasSent);
  const blocks = await toContentBlocks(text, message.files, turn, session.takesImages);
  await turn.beforeChange(() => session.unclaimed);
  if (turn.signal.aborted) return blocks;
  const sent = { agent: name, conversation: turn.conversation, id: session.id, turn: turn.id };
  const reopen = formatReopen(session.program, session.id, turn.workspace);
  const unbriefed = isNew && command !== undefined;
  turn.report({ type: 'session', session: { ...same, ...sent, reopen, unbriefed, failed: undefined } });
  return blocks;
}

async function followOwnWork(session: AcpSession, turn: OutsideTurn): Promise<TurnOutcome> {
  session.setTurn(turn);
  const kept = storedSession(session.program.name, turn);
  if (kept) turn.report({ type: 'session', session: { ...kept, turn: turn.id } });
  await turn.beforeChange(() => session.unclaimed);
  return exchange(session, turn, undefined);
}

async function exchange(
  session: AcpSession,
  turn: OutsideTurn,
  prompt: ContentBlock[] | undefined,
): Promise<TurnOutcome> {
  const reason = await new Exchange(session, turn).run(prompt);
  // Some agents cancel their own turn when a call is denied.
  if (reason === 'end_turn' || reason === 'cancelled') return { status: 'done' };
  return failure(messages.stoppedEarly(session.program.name, reason));
}

/** What a command such as Claude's /model has set becomes the user's choice, or the next turn would undo it. */
function keepChanges(before: Choices, after: Choices, turn: OutsideTurn): void {
  if (after.model !== before.model) turn.report({ type: 'chosen', model: after.model });
  else if (after.thinking !== before.thinking) turn.report({ type: 'chosen', thinking: after.thinking });
}
