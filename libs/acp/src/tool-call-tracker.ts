// Assembles an outside agent's tool call from its updates. Entries are immutable, so the call is shown once complete.
import type { ToolCallUpdate } from '@agentclientprotocol/sdk';
import type { OutsideTurn, ReportedWork, ToolResult } from '@belay/agent';
import { LOST, NOT_RUN, UNKNOWN } from '@belay/agent/unfinished';
import { newId, tail } from '@belay/conversation';
import { createRedactor, listSecrets, type Redactor } from '@belay/workspace';
import type { BackgroundJobs } from './background-jobs.ts';
import { type CallDescription, callText, describeCall, readTerminal } from './describe-call.ts';
import { noteWork } from './note-work.ts';

/** An agent announces a call and then asks permission. If it has not asked by now, it is running the call unasked. */
const ASKS_WITHIN_MS = 300;
const RESULT_LENGTH = 32 * 1024;

interface Part {
  readonly id: string;
  description: CallDescription;
  state: 'unasked' | 'asking' | 'allowed';
}

export class ToolCallTracker {
  readonly #turn: OutsideTurn;
  readonly #work: ReportedWork;
  readonly #secrets: readonly string[];
  readonly #redactor: Redactor;
  #state: ToolCallUpdate;
  /** The call's open entries in the transcript: one for each file that it touches. */
  #parts: Part[] = [];
  #output = '';
  #exit: number | undefined;
  #unasked: NodeJS.Timeout | undefined;
  #isClosed = false;
  #isHidden = false;

  constructor(turn: OutsideTurn, toolCallId: string, work: ReportedWork) {
    this.#work = work;
    this.#turn = turn;
    this.#state = { toolCallId };
    this.#secrets = listSecrets(turn.settings());
    this.#redactor = createRedactor(this.#secrets);
  }

  get isOpen(): boolean {
    return !this.#isClosed;
  }

  /** Unlike an open call that the model is still writing. */
  get isRunning(): boolean {
    return this.#parts.length > 0;
  }

  /** The call's id in the transcript, if it is shown and open. */
  get shownId(): string | undefined {
    return this.#parts[0]?.id;
  }

  /** The call as it would be with this update, which may have only what is new. */
  preview(update: ToolCallUpdate): ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    return { ...this.#state, ...Object.fromEntries(given) };
  }

  /** For a call that is drawn as a plan or a form. It is still shown if it asks or fails, but without its output. */
  hide(): void {
    this.#isHidden = true;
  }

  /** `later` wraps work that runs from a timer, so that its errors are handled. */
  update(update: ToolCallUpdate, later: (work: () => void) => void): void {
    if (this.#isClosed) return;
    const before = this.#state;
    this.#merge(update);
    const { status } = this.#state;
    const { output, exit } = readTerminal(update._meta);
    this.#exit = exit ?? this.#exit;
    if (output !== undefined) this.#print(output);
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

  /** Asks the guard, which must allow every part. With `asked` false, the caller puts its own question afterwards. */
  async permit(update: ToolCallUpdate, asked = true): Promise<boolean> {
    this.#merge(update);
    this.#isClosed = false;
    const shown = this.#parts.filter(({ state }) => state === 'unasked');
    for (const description of describeCall(this.#state, this.#turn.workspace)) {
      const part = shown.shift() ?? this.#add(description);
      Object.assign(part, { description, state: 'asking' });
      const allowed = await this.#turn.permit({ ...description, id: part.id, asked: asked || undefined });
      if (!allowed) this.#close(() => NOT_RUN);
      if (!allowed || this.#isClosed) return false;
      part.state = 'allowed';
    }
    return true;
  }

  refuse(result: ToolResult = NOT_RUN): void {
    this.#close(() => result);
  }

  /** Makes a job of a command that the agent has left running at the end of its turn. */
  leaveTo(jobs: BackgroundJobs): void {
    const { toolCallId, kind, status } = this.#state;
    if (kind !== 'execute' || status !== 'in_progress') return;
    this.#show();
    const [part] = this.#parts;
    if (!part || part.state === 'asking') return;
    const summary = `goes on as job ${jobs.adopt(toolCallId, part.description.subject)}`;
    const text = this.#output + this.#redactor.end();
    this.#close(() => ({ status: 'ok', summary, text }));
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
    this.#state = this.preview(update);
    noteWork(this.#work, this.#state);
  }

  #add(description: CallDescription): Part {
    const part: Part = { id: newId(), description, state: 'unasked' };
    this.#parts.push(part);
    return part;
  }

  #show(): void {
    if (this.#isClosed || this.#isHidden || this.#parts.length > 0) return;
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
    if (status === 'failed') this.#isHidden = false;
    this.#show();
    if (this.#isHidden) {
      this.#close(() => ({ status, text: '' }));
      return;
    }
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
