// Assembles an outside agent's tool call from its updates. Entries are immutable, so the call is shown once complete.
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { OutsideTurn, ToolResult } from '@belay/agent';
import { LOST, NOT_RUN, UNKNOWN } from '@belay/agent/unfinished';
import { newId, tail } from '@belay/conversation';
import { createRedactor, listSecrets, type Redactor } from '@belay/workspace';
import * as z from 'zod/mini';
import { type CallDescription, callText, describeCall } from './describe-call.ts';

/** An agent announces a call and then asks permission. If it has not asked by now, it is running the call unasked. */
const ASKS_WITHIN_MS = 300;
const RESULT_LENGTH = 32 * 1024;

/** How agents report their own terminal's output. It is a convention, and not part of the protocol. */
const terminalSchema = z.object({
  terminal_output: z.optional(z.object({ data: z.string() })),
  terminal_exit: z.optional(z.object({ exit_code: z.nullish(z.int()) })),
});

interface Part {
  readonly id: string;
  description: CallDescription;
  state: 'unasked' | 'asking' | 'allowed';
}

export class ToolCallTracker {
  readonly #turn: OutsideTurn;
  readonly #secrets: readonly string[];
  readonly #redactor: Redactor;
  #state: ToolCallUpdate;
  /** The call's open entries in the transcript: one for each file that it touches. */
  #parts: Part[] = [];
  #output = '';
  #exit: number | undefined;
  #unasked: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(turn: OutsideTurn, toolCallId: string) {
    this.#turn = turn;
    this.#state = { toolCallId };
    this.#secrets = listSecrets(turn.settings());
    this.#redactor = createRedactor(this.#secrets);
  }

  /** `later` wraps work that runs from a timer, so that its errors are handled. */
  update(update: ToolCallUpdate, later: (work: () => void) => void): void {
    if (this.#isClosed) return;
    const before = this.#state;
    this.#merge(update);
    const { status } = this.#state;
    const terminal = terminalSchema.safeParse(update._meta).data;
    this.#exit = terminal?.terminal_exit?.exit_code ?? this.#exit;
    if (terminal?.terminal_output) this.#print(terminal.terminal_output.data);
    if (status === 'completed' || status === 'failed') {
      // Gemini reports a cancelled command as completed.
      if (this.#turn.signal.aborted) this.#finish('stopped');
      else this.#finish(status === 'failed' || this.#exit ? 'failed' : 'ok');
    } else if (status === 'in_progress' && before.status === status && callText(this.#state) !== callText(before)) {
      // Some agents send all the output so far with each update.
      const [old, now] = [callText(before), callText(this.#state)];
      if (now.startsWith(old)) this.#print(now.slice(old.length));
    } else if (this.#mayBeRunning()) {
      this.#unasked = setTimeout(() => later(() => this.#show()), ASKS_WITHIN_MS);
    }
  }

  /** Asks the guard, which must allow every part. */
  async permit(update: ToolCallUpdate): Promise<boolean> {
    this.#merge(update);
    this.#isClosed = false;
    const shown = this.#parts.filter(({ state }) => state === 'unasked');
    for (const description of describeCall(this.#state, this.#turn.workspace)) {
      const part = shown.shift() ?? this.#add(description);
      Object.assign(part, { description, state: 'asking' });
      const allowed = await this.#turn.permit({ ...description, id: part.id, asked: true });
      if (!allowed) this.#close(() => NOT_RUN);
      if (!allowed || this.#isClosed) return false;
      part.state = 'allowed';
    }
    return true;
  }

  refuse(): void {
    this.#close(() => NOT_RUN);
  }

  /** Called when the prompt has ended, so no more updates will come. */
  abandon(crashed: boolean): void {
    if (this.#mayBeRunning()) this.#show();
    const asking = this.#parts.some(({ state }) => state === 'asking');
    this.#close(() => (asking ? (crashed ? LOST : NOT_RUN) : UNKNOWN));
  }

  /** Claude's calls stay `pending` while they run, and lack input only while the model is still writing it. */
  #mayBeRunning(): boolean {
    return this.#state.status === 'in_progress' || Object.keys(this.#state.rawInput ?? {}).length > 0;
  }

  #merge(update: ToolCallUpdate): void {
    clearTimeout(this.#unasked);
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    this.#state = { ...this.#state, ...Object.fromEntries(given) };
  }

  #add(description: CallDescription): Part {
    const part: Part = { id: newId(), description, state: 'unasked' };
    this.#parts.push(part);
    return part;
  }

  #show(): void {
    if (this.#isClosed || this.#parts.length > 0) return;
    for (const description of describeCall(this.#state, this.#turn.workspace)) {
      this.#turn.report({ type: 'unasked', call: { ...description, id: this.#add(description).id } });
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
    const { rawOutput } = this.#state;
    const output = callText(this.#state) || (typeof rawOutput === 'string' ? rawOutput : '');
    const redacted = (text: string): string => tail(createRedactor(this.#secrets).end(text), RESULT_LENGTH);
    const text = redacted(output) || this.#output + this.#redactor.end();
    const final = describeCall(this.#state, this.#turn.workspace);
    this.#close(({ description }) => {
      // Some agents send the diff only after making the change.
      const late = diffOf(description) ? undefined : final.find((each) => each.subject === description.subject);
      const summary = this.#exit ? `exit ${this.#exit}` : status === 'ok' ? (late ?? description).summary : undefined;
      return { status, summary, text: (late && redacted(diffOf(late))) || text };
    });
  }

  #close(resultOf: (part: Part) => ToolResult): void {
    clearTimeout(this.#unasked);
    this.#isClosed = true;
    // Frees memory: only the id is needed from here on, and a long turn has many calls.
    this.#state = { toolCallId: this.#state.toolCallId };
    this.#output = '';
    for (const part of this.#parts.splice(0))
      this.#turn.report({ type: 'result', call: part.id, result: resultOf(part) });
  }
}

const diffOf = ({ action }: CallDescription): string => (action.kind === 'write' ? action.diff : '');
