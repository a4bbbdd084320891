// One agent process for each loaded conversation, and a turn's way through its starts and crashes.
import { RequestError } from '@agentclientprotocol/sdk';
import type { OutsideTurn, TurnOutcome } from '@belay/agent';
import { messageOf, Refusal } from '@belay/wire';
import { redact } from '@belay/workspace';
import { findAgent, type Program } from './catalogue.ts';
import { exchange, failure, keptSession } from './exchange.ts';
import { sentences } from './sentences.ts';
import { isLoggedOut, Session } from './session.ts';

const MAX_CRASHES = 3;
/** An agent starts its MCP servers in this time too. */
const START_SECONDS = 90;

export class Pool {
  readonly #version: string;
  readonly #sessions = new Map<string, Session>();

  constructor(version: string) {
    this.#version = version;
  }

  async run(name: string, turn: OutsideTurn): Promise<TurnOutcome> {
    for (let crashes = 1; !turn.signal.aborted; crashes++) {
      const session = await this.#sessionFor(name, turn);
      if (typeof session === 'string') return failure(session);
      try {
        return await exchange(session, turn);
      } catch (error) {
        const crashed = !session.process.alive;
        // The next message starts it afresh, with whatever login or environment has been mended by then.
        session.process.close();
        if (error instanceof Refusal) throw error;
        if (turn.signal.aborted) break;
        if (isLoggedOut(error)) return failure(sentences.loggedOut(session.program, causeOf(error, turn)));
        if (!crashed) return failure(sentences.failed(name, causeOf(error, turn)));
        const cause = await session.process.ended;
        if (crashes === MAX_CRASHES) return failure(sentences.crashedAgain(name, crashes, cause));
        turn.report({ type: 'retry', sentence: sentences.crashed(name, cause) });
      }
    }
    return { status: 'done' };
  }

  async release(conversation: string): Promise<void> {
    const session = this.#sessions.get(conversation);
    this.#sessions.delete(conversation);
    session?.process.close();
    await session?.process.ended;
  }

  /** The session, or a sentence saying why there is none. */
  async #sessionFor(name: string, turn: OutsideTurn): Promise<Session | string> {
    const running = this.#sessions.get(turn.conversation);
    if (running?.process.alive && running.program.name === name) return running;
    await this.release(turn.conversation);
    const program = findAgent(name, turn.settings());
    if (typeof program === 'string') return program;
    return turn.signal.aborted ? sentences.wouldNotStart(program, 'it was stopped') : this.#start(program, turn);
  }

  async #start(program: Program, turn: OutsideTurn): Promise<Session | string> {
    const session = new Session(program, turn);
    this.#sessions.set(turn.conversation, session);
    const patience = AbortSignal.timeout(START_SECONDS * 1000);
    const giveUp = (): void => session.process.close();
    for (const signal of [patience, turn.signal]) signal.addEventListener('abort', giveUp);
    const earlier = keptSession(program.name, turn)?.id;
    try {
      await session.open(this.#version, earlier);
    } catch (error) {
      const died = !session.process.alive;
      giveUp();
      if (isLoggedOut(error)) return sentences.loggedOut(program, causeOf(error, turn));
      if (patience.aborted) return sentences.wouldNotStart(program, `no answer in ${START_SECONDS} s`);
      return sentences.wouldNotStart(program, died ? await session.process.ended : causeOf(error, turn));
    } finally {
      for (const signal of [patience, turn.signal]) signal.removeEventListener('abort', giveUp);
    }
    if (earlier && earlier !== session.id) turn.report({ type: 'notice', sentence: sentences.forgot(program.name) });
    if (turn.hasPolicy) turn.report({ type: 'notice', tone: 'info', sentence: sentences.policySees(program.name) });
    return session;
  }
}

/** An agent's SDK calls whatever was thrown an "Internal error", and puts the rest in its data. */
function causeOf(error: unknown, turn: OutsideTurn): string {
  const data: unknown = error instanceof RequestError && error.data;
  const details = typeof data === 'object' ? Object.values({ ...data }).find((each) => typeof each === 'string') : data;
  const message = messageOf(error);
  const cause = message === 'Internal error' && typeof details === 'string' ? details : message;
  return redact(cause, turn.settings());
}
