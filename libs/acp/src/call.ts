// One of an agent's tool calls, pieced together from its updates. An entry cannot change, so it is shown when whole.
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { OutsideTurn, ToolResult } from '@belay/agent';
import { LOST, NOT_RUN, UNKNOWN } from '@belay/agent/unfinished';
import { newId, tail } from '@belay/conversation';
import { createRedactor, listSecrets, type Redactor } from '@belay/workspace';
import * as z from 'zod/mini';
import { type Described, describe, textIn } from './describe.ts';

/** An agent announces a call and then asks about it. One that has not asked by now is running it. */
const ASKS_WITHIN_MS = 300;
const RESULT_LENGTH = 32 * 1024;

/** How agents show a terminal of their own. It is a convention, and no part of the protocol. */
const terminalSchema = z.object({
  terminal_output: z.optional(z.object({ data: z.string() })),
  terminal_exit: z.optional(z.object({ exit_code: z.nullish(z.int()) })),
});

interface Part {
  readonly id: string;
  described: Described;
  state: 'unasked' | 'asking' | 'allowed';
}

export class Call {
  readonly #turn: OutsideTurn;
  readonly #secrets: readonly string[];
  readonly #redactor: Redactor;
  #known: ToolCallUpdate;
  /** Its calls in the transcript that are still open. */
  #parts: Part[] = [];
  #output = '';
  #exit: number | undefined;
  #unasked: NodeJS.Timeout | undefined;
  #over = false;

  constructor(turn: OutsideTurn, toolCallId: string) {
    this.#turn = turn;
    this.#known = { toolCallId };
    this.#secrets = listSecrets(turn.settings());
    this.#redactor = createRedactor(this.#secrets);
  }

  /** `later` runs work that no caller waits on. */
  update(update: ToolCallUpdate, later: (work: () => void) => void): void {
    if (this.#over) return;
    const before = this.#known;
    this.#learn(update);
    const { status } = this.#known;
    const terminal = terminalSchema.safeParse(update._meta).data;
    this.#exit = terminal?.terminal_exit?.exit_code ?? this.#exit;
    if (terminal?.terminal_output) this.#print(terminal.terminal_output.data);
    if (status === 'completed' || status === 'failed') {
      // Gemini calls a command that it has cancelled complete.
      if (this.#turn.signal.aborted) this.#finish('stopped');
      else this.#finish(status === 'failed' || this.#exit ? 'failed' : 'ok');
    } else if (status === 'in_progress' && before.status === status && textIn(this.#known) !== textIn(before)) {
      // Other agents send all the output so far, each time.
      const [old, now] = [textIn(before), textIn(this.#known)];
      if (now.startsWith(old)) this.#print(now.slice(old.length));
    } else if (this.#mayBeRunning()) {
      this.#unasked = setTimeout(() => later(() => this.#show()), ASKS_WITHIN_MS);
    }
  }

  /** Puts it to the guard, which must allow every part. */
  async permit(update: ToolCallUpdate): Promise<boolean> {
    this.#learn(update);
    this.#over = false;
    const shown = this.#parts.filter(({ state }) => state === 'unasked');
    for (const described of describe(this.#known, this.#turn.workspace)) {
      const part = shown.shift() ?? this.#add(described);
      Object.assign(part, { described, state: 'asking' });
      const allowed = await this.#turn.permit({ ...described, id: part.id, asked: true });
      if (!allowed) this.#close(() => NOT_RUN);
      if (!allowed || this.#over) return false;
      part.state = 'allowed';
    }
    return true;
  }

  refuse(): void {
    this.#close(() => NOT_RUN);
  }

  /** The prompt is over, so nothing more will be heard of it. */
  abandon(crashed: boolean): void {
    if (this.#mayBeRunning()) this.#show();
    const asking = this.#parts.some(({ state }) => state === 'asking');
    this.#close(() => (asking ? (crashed ? LOST : NOT_RUN) : UNKNOWN));
  }

  /** Claude's calls stay `pending` while they run, and have no input only while the model is still writing it. */
  #mayBeRunning(): boolean {
    return this.#known.status === 'in_progress' || Object.keys(this.#known.rawInput ?? {}).length > 0;
  }

  #learn(update: ToolCallUpdate): void {
    clearTimeout(this.#unasked);
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    this.#known = { ...this.#known, ...Object.fromEntries(given) };
  }

  #add(described: Described): Part {
    const part: Part = { id: newId(), described, state: 'unasked' };
    this.#parts.push(part);
    return part;
  }

  #show(): void {
    if (this.#over || this.#parts.length > 0) return;
    for (const described of describe(this.#known, this.#turn.workspace)) {
      this.#turn.report({ type: 'unasked', call: { ...described, id: this.#add(described).id } });
    }
  }

  #print(output: string): void {
    this.#show();
    const text = this.#redactor.push(output);
    this.#output = tail(this.#output + text, RESULT_LENGTH);
    const call = this.#parts[0]?.id;
    if (call && text) this.#turn.report({ type: 'output', call, text });
  }

  #finish(status: ToolResult['status']): void {
    this.#show();
    const { rawOutput } = this.#known;
    const said = textIn(this.#known) || (typeof rawOutput === 'string' ? rawOutput : '');
    const redacted = (text: string): string => tail(createRedactor(this.#secrets).end(text), RESULT_LENGTH);
    const text = redacted(said) || this.#output + this.#redactor.end();
    const final = describe(this.#known, this.#turn.workspace);
    this.#close(({ described }) => {
      // Some agents have the diff only once the change is made.
      const late = diffOf(described) ? undefined : final.find((each) => each.subject === described.subject);
      const summary = this.#exit ? `exit ${this.#exit}` : status === 'ok' ? (late ?? described).summary : undefined;
      return { status, summary, text: (late && redacted(diffOf(late))) || text };
    });
  }

  #close(resultOf: (part: Part) => ToolResult): void {
    clearTimeout(this.#unasked);
    this.#over = true;
    // The id is all that is needed from here on, and a long turn has many calls.
    this.#known = { toolCallId: this.#known.toolCallId };
    this.#output = '';
    for (const part of this.#parts.splice(0))
      this.#turn.report({ type: 'result', call: part.id, result: resultOf(part) });
  }
}

const diffOf = ({ action }: Described): string => (action.kind === 'write' ? action.diff : '');
