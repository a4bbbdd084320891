// Stops a turn that runs away: tells a model that repeats itself, and asks a person before it goes on for ever.

import { redact } from '@belay/workspace';
import type { ToolCall, ToolResult, Turn } from '../agent.ts';
import { callLimit } from '../models/choice.ts';
import { type Repeat, repeatIn } from './repeats.ts';
import { NONE, QUESTION_PREFIX, type Unattended, unattendedIn } from './unattended.ts';

const SHOWN_CALLS = 12;
const ALLOWED: ToolResult = { status: 'ok', text: 'The turn goes on.' };
const NOT_NEEDED: ToolResult = { status: 'stopped', summary: 'no longer needed', text: 'The turn goes on.' };
const ADVICE = `Doing it again will not help. Find the cause and try another way, or stop and say what is in the way. \
If you are waiting for something, put a sleep in the command, or use the job tool's wait.`;

export class RunawayCheck {
  readonly #turn: Turn;
  #unattended: Unattended = NONE;

  constructor(turn: Turn) {
    this.#turn = turn;
  }

  /** Call before each step, and before taking in new messages. Resolves with a sentence if the turn is to end. */
  async beforeStep(isResumed: boolean): Promise<string | undefined> {
    const turn = this.#turn;
    const { count, traces, newest, asides, refusal } = this.#read();
    if (refusal) return endingFor(refusal);
    if (!newest) return undefined;
    const id = QUESTION_PREFIX + newest;
    const repeat = repeatIn(traces);
    const question = questionFor(repeat, count, callLimit(turn.settings()));
    if (question && !turn.steer()) return this.#ask(id, question);
    // It was waiting when the engine crashed, and since then a message has come or the limit was raised.
    if (isResumed) turn.report({ type: 'result', call: id, result: NOT_NEEDED });
    if (repeat?.response === 'tell') this.#tell(repeat, asides);
    return undefined;
  }

  #read(): Unattended {
    this.#unattended = unattendedIn(this.#turn, this.#unattended);
    return this.#unattended;
  }

  #tell(repeat: Repeat, asides: readonly string[]): void {
    const text = `You have ${described(repeat)}. ${ADVICE}`;
    if (asides.includes(text)) return;
    this.#turn.report({ type: 'remember', text });
    this.#turn.report({ type: 'notice', sentence: `The model has ${described(repeat)}, and has been told so.` });
  }

  async #ask(id: string, { title, subject }: Question): Promise<string | undefined> {
    const turn = this.#turn;
    const ask = { title, aboutTurn: true } as const;
    const call: ToolCall = {
      id,
      tool: 'continue',
      subject: redact(subject, turn.settings()),
      action: { kind: 'none' },
      ask,
    };
    if (!(await turn.permit(call))) return turn.signal.aborted ? undefined : endingFor(this.#read().refusal);
    turn.report({ type: 'result', call: id, result: ALLOWED });
    return undefined;
  }
}

interface Question {
  readonly title: string;
  readonly subject: string;
}

function questionFor(repeat: Repeat | undefined, count: number, limit: number): Question | undefined {
  if (repeat?.response === 'ask') {
    const title = `The model has ${described(repeat)}. Let it go on?`;
    return { title, subject: repeat.lines.slice(0, SHOWN_CALLS).join('\n') };
  }
  if (count < limit) return undefined;
  const calls = `${count.toLocaleString('en')} model ${count === 1 ? 'call' : 'calls'}`;
  const title = `This turn has made ${calls} with no word from a person. Let it go on?`;
  return { title, subject: `${calls} (BELAY_MODEL_CALLS sets the limit)` };
}

function described({ lines, times, failed }: Repeat): string {
  const calls = lines.length === 1 ? 'call' : `${lines.length} calls`;
  return `made the same ${calls} ${times} times in a row, ${failed ? 'without success' : 'with the same result'}`;
}

function endingFor(refusal: ToolResult | undefined): string {
  const why = refusal?.summary ? ` (${refusal.summary})` : '';
  return `The turn was not allowed to go on${why}: send a message that says what to do next.`;
}
