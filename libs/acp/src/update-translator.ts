// Translates an outside agent's updates during one turn into the turn's events.
import type * as acp from '@agentclientprotocol/sdk';
import type { Form, FormAnswer, OutsideTurn, ReportedWork, Usage } from '@belay/agent';
import { parseForm } from '@belay/agent/schema-form';
import { ASK_TOOL, head } from '@belay/conversation';
import { Refusal } from '@belay/wire';
import { createRedactor, listSecrets, type Redactor, redact } from '@belay/workspace';
import * as z from 'zod/mini';
import type { BackgroundJobs } from './background-jobs.ts';
import { blockText } from './describe-call.ts';
import { KNOWN } from './known-agents.ts';
import { messages } from './messages.ts';
import { CHOICE_FIELD, isApproval, listOwnChoices, readPlan, toChoiceForm } from './own-choices.ts';
import { SilenceWatch } from './silence.ts';
import { ToolCallTracker } from './tool-call-tracker.ts';

const STATES = { pending: 'pending', in_progress: 'running', completed: 'done' } as const;
const MAX_STEPS = 100;
const LINE_LENGTH = 400;

type Step = Pick<acp.PlanEntry, 'content' | 'status'>;

/** OpenCode keeps its plan with a tool, and sends no `plan` update. */
const TODO_TOOL = 'todowrite';
const todosSchema = z.object({
  todos: z.array(
    z.object({ content: z.string(), status: z.enum(['pending', 'in_progress', 'completed', 'cancelled']) }),
  ),
});

export class UpdateTranslator {
  /** Rejects on a storage error, which the ACP library would only log. */
  readonly failed: Promise<never>;
  readonly fail: (error: unknown) => void;
  readonly silence: SilenceWatch;
  readonly #name: string;
  readonly #turn: OutsideTurn;
  readonly #calls = new Map<string, ToolCallTracker>();
  readonly #work: ReportedWork;
  readonly #jobs: BackgroundJobs;
  /** The plans that calls are setting, by call. */
  readonly #todos = new Map<string, Step[]>();
  /** The agent has the window's keys, and may repeat one across several pieces of a message. */
  readonly #redactor: Redactor;
  #streamingType: 'text' | 'thought' = 'text';
  #openQuestions = 0;
  /** The text of the last message. */
  #said = '';
  #usage: acp.UsageUpdate | undefined;
  #plan = '';
  /** The id of the message that is streaming: null if it has no id, and undefined if none is streaming. */
  #streamingId: string | null | undefined;

  constructor(name: string, turn: OutsideTurn, jobs: BackgroundJobs) {
    this.#jobs = jobs;
    this.#name = name;
    this.#turn = turn;
    // The protocol does not oblige an agent to report its calls, but the known ones do.
    turn.reported ??= { hasRunCommand: !KNOWN.has(name.toLowerCase()), paths: new Set(), edits: new Map() };
    this.#work = turn.reported;
    this.#redactor = createRedactor(listSecrets(turn.settings()));
    const { promise, reject } = Promise.withResolvers<never>();
    this.failed = promise;
    this.fail = reject;
    this.silence = new SilenceWatch({
      name,
      isExplained: () => this.#openQuestions > 0 || [...this.#calls.values()].some(({ isRunning }) => isRunning),
      report: (event) => this.#catchErrors(() => turn.report(event)),
    });
  }

  get hasOpenCall(): boolean {
    return [...this.#calls.values()].some(({ isOpen }) => isOpen);
  }

  update(update: acp.SessionUpdate): void {
    this.silence.heard();
    this.#catchErrors(() => this.#translate(update));
  }

  retrying(cause: string): void {
    this.silence.retrying(redact(cause, this.#turn.settings()));
  }

  async permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const option = await this.#waitForAnswer(() => this.#pickOption(request));
    return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
  }

  async elicit(request: acp.CreateElicitationRequest, signal: AbortSignal): Promise<acp.CreateElicitationResponse> {
    const response = await this.#waitForAnswer(async (): Promise<acp.CreateElicitationResponse | undefined> => {
      const form = parseForm(request);
      if (typeof form === 'string') {
        this.#decline(form);
        return { action: 'decline' };
      }
      const { title, fields, toolCallId, toContent } = form;
      const call = this.#calls.get(toolCallId ?? '');
      if (!call?.isRunning) call?.hide();
      const answer = await this.#ask({ tool: ASK_TOOL, title, fields, signal, call: call?.shownId });
      if (answer.outcome === 'answered') return { action: 'accept', content: toContent(answer.values) };
      return answer.outcome === 'declined' ? { action: 'decline' } : undefined;
    });
    return response ?? { action: 'cancel' };
  }

  /** Marks the streamed text as complete. Usage is held until now, since reporting it would split a reply in two. */
  endMessage(): void {
    if (this.#streamingId === undefined && !this.#usage) return;
    this.#flushText();
    this.#turn.report({ type: 'boundary', usage: this.#takeUsage() });
    this.#streamingId = undefined;
  }

  end(crashed: boolean): void {
    this.silence.end();
    const isComplete = !crashed && !this.#turn.signal.aborted;
    if (isComplete) this.endMessage();
    else this.#flushText();
    for (const call of this.#calls.values()) {
      if (isComplete) call.leaveTo(this.#jobs);
      call.abandon(crashed);
    }
  }

  /** Resolves with undefined if the turn has been stopped, or has failed. */
  async #waitForAnswer<Answer>(ask: () => Promise<Answer>): Promise<Answer | undefined> {
    this.#openQuestions++;
    this.silence.heard();
    try {
      this.endMessage();
      const answer = await ask();
      return this.#turn.signal.aborted ? undefined : answer;
    } catch (error) {
      this.fail(error);
      return undefined;
    } finally {
      this.#openQuestions--;
      this.silence.heard();
    }
  }

  /** Never answers "always" for a call: belay remembers that itself, so that the guard still sees each one. */
  async #pickOption({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.PermissionOption | undefined> {
    const [yes, no] = ['allow_once', 'reject_once'].map((wanted) => options.find(({ kind }) => kind === wanted));
    const call = this.#call(toolCall.toolCallId);
    const whole = call.preview(toolCall);
    const choices = listOwnChoices(whole.kind, options);
    if (!choices) {
      if (yes) return (await call.permit(toolCall)) ? yes : no;
      call.refuse();
      this.#turn.report({ type: 'notice', sentence: messages.onlyAlways(this.#name) });
      return no;
    }
    if (whole.kind === 'switch_mode') this.#showPlan(readPlan(whole));
    // The guard goes first, so that the user is never offered what a policy denies.
    if (!(await call.permit(toolCall, false))) return no;
    const title = redact(head(whole.title ?? 'Go on?', LINE_LENGTH), this.#turn.settings());
    const answer = await this.#ask({ ...toChoiceForm(title, choices, this.#turn.hasPolicy), call: call.shownId });
    const picked = answer.outcome === 'answered' ? answer.values[CHOICE_FIELD] : undefined;
    const option = choices.find(({ optionId }) => optionId === picked) ?? no;
    if (answer.outcome === 'cancelled') call.refuse();
    else if (!option || !isApproval(option)) call.refuse({ status: 'denied', text: '' });
    return option;
  }

  /** Shows it as a reply, unless the agent has just said it. */
  #showPlan(text: string): void {
    if (!text.trim() || this.#said.includes(text.trim())) return;
    this.#turn.report({ type: 'text', text: redact(text, this.#turn.settings()) });
    this.#turn.report({ type: 'boundary' });
  }

  #stream(type: 'text' | 'thought', piece: string): void {
    if (type !== this.#streamingType) this.#flushText();
    this.#streamingType = type;
    this.#turn.report({ type, text: this.#redactor.push(piece) });
  }

  #flushText(): void {
    const text = this.#redactor.end();
    if (text) this.#turn.report({ type: this.#streamingType, text });
  }

  async #ask(form: Form): Promise<FormAnswer> {
    try {
      return await this.#turn.ask(form);
    } catch (error) {
      if (!(error instanceof Refusal && error.final)) throw error;
      this.#decline(error.message);
      return { outcome: 'declined', hasMessage: false };
    }
  }

  #decline(why: string): void {
    this.#turn.report({ type: 'notice', sentence: messages.formDeclined(this.#name, why) });
  }

  #translate(update: acp.SessionUpdate): void {
    const turn = this.#turn;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (this.#streamingId && update.messageId && update.messageId !== this.#streamingId) this.endMessage();
        if (this.#streamingId === undefined) this.#said = '';
        this.#said += blockText(update.content);
        this.#streamingId = update.messageId ?? null;
        this.#stream(update.sessionUpdate === 'agent_thought_chunk' ? 'thought' : 'text', blockText(update.content));
        break;
      case 'tool_call':
      case 'tool_call_update':
        this.#updateCall(update);
        break;
      case 'plan':
        this.#setPlan(update.entries);
        break;
      case 'usage_update':
        this.#usage = { ...update, cost: update.cost ?? this.#usage?.cost };
        break;
      case 'notice': {
        const sentence = head([update.title, update.description].filter(Boolean).join(': '), LINE_LENGTH);
        turn.report({ type: 'notice', sentence, tone: update.severity === 'info' ? 'info' : undefined });
      }
    }
  }

  #updateCall(update: acp.ToolCallUpdate & { readonly sessionUpdate: string }): void {
    const { toolCallId: id, status } = update;
    if (!this.#calls.has(id)) {
      // Such an update is about a call of an earlier turn, as when Claude's background command ends.
      if (update.sessionUpdate === 'tool_call_update' && !update.title && !update.kind && !update.rawInput) return;
      this.endMessage();
    }
    const call = this.#call(id);
    const { title, rawInput } = call.preview(update);
    const todos = title === TODO_TOOL && todosSchema.safeParse(rawInput).data?.todos;
    if (todos) {
      call.hide();
      this.#todos.set(
        id,
        todos.flatMap(({ content, status }) => (status === 'cancelled' ? [] : { content, status })),
      );
    }
    call.update(update, (work) => this.#catchErrors(work));
    const steps = status === 'completed' && this.#todos.get(id);
    if (steps) this.#setPlan(steps);
    if (!call.isOpen) this.#todos.delete(id);
  }

  #setPlan(entries: readonly Step[]): void {
    const steps = entries.slice(0, MAX_STEPS).map(({ content, status }) => {
      return { text: head(content, LINE_LENGTH), state: STATES[status] };
    });
    if (JSON.stringify(steps) !== this.#plan) this.#turn.report({ type: 'plan', steps });
    this.#plan = JSON.stringify(steps);
  }

  /** An agent reports its session's total cost, which may restart from zero when the session is reloaded. */
  #takeUsage(): Usage | undefined {
    if (!this.#usage) return undefined;
    const { used, size, cost } = this.#usage;
    this.#usage = undefined;
    const { session } = this.#turn.state();
    const counted = session?.cost ?? 0;
    const total = cost?.currency === 'USD' ? cost.amount : counted;
    if (session && total !== counted) this.#turn.report({ type: 'session', session: { ...session, cost: total } });
    return { context: used, contextLimit: size, cost: total < counted ? total : total - counted };
  }

  #call(id: string): ToolCallTracker {
    const call = this.#calls.get(id) ?? new ToolCallTracker(this.#turn, id, this.#work);
    this.#calls.set(id, call);
    return call;
  }

  #catchErrors(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.fail(error);
    }
  }
}
