// Translates an outside agent's updates during one prompt into the turn's events.
import type * as acp from '@agentclientprotocol/sdk';
import type { OutsideTurn, Usage } from '@belay/agent';
import { head } from '@belay/conversation';
import { blockText } from './describe-call.ts';
import { messages } from './messages.ts';
import type { Listener } from './process.ts';
import { ToolCallTracker } from './tool-call-tracker.ts';

const STATES = { pending: 'pending', in_progress: 'running', completed: 'done' } as const;
const MAX_STEPS = 100;
const LINE_LENGTH = 400;

export class UpdateTranslator implements Listener {
  /** Rejects on a storage error, which the ACP library would only log. */
  readonly failed: Promise<never>;
  readonly #name: string;
  readonly #turn: OutsideTurn;
  readonly #calls = new Map<string, ToolCallTracker>();
  readonly #fail: (error: unknown) => void;
  #usage: acp.UsageUpdate | undefined;
  #plan = '';
  /** The id of the message that is streaming: null if it has no id, and undefined if none is streaming. */
  #streamingId: string | null | undefined;

  constructor(name: string, turn: OutsideTurn) {
    this.#name = name;
    this.#turn = turn;
    const { promise, reject } = Promise.withResolvers<never>();
    this.failed = promise;
    this.#fail = reject;
  }

  update(update: acp.SessionUpdate): void {
    this.#catchErrors(() => this.#translate(update));
  }

  /** Never answers "always": belay remembers that itself, so that the guard still sees each call. */
  async permit({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const optionFor = (kind: acp.PermissionOptionKind): string | undefined =>
      options.find((option) => option.kind === kind)?.optionId;
    const yes = optionFor('allow_once');
    try {
      this.endMessage();
      const call = this.#call(toolCall.toolCallId);
      if (!yes) {
        call.refuse();
        this.#turn.report({ type: 'notice', sentence: messages.onlyAlways(this.#name) });
      }
      const optionId = yes && (await call.permit(toolCall)) ? yes : optionFor('reject_once');
      if (optionId && !this.#turn.signal.aborted) return { outcome: 'selected', optionId };
    } catch (error) {
      this.#fail(error);
    }
    return { outcome: 'cancelled' };
  }

  /** Marks the streamed text as complete. Usage is held until now, since reporting it would split a reply in two. */
  endMessage(): void {
    if (this.#streamingId === undefined && !this.#usage) return;
    this.#turn.report({ type: 'boundary', usage: this.#takeUsage() });
    this.#streamingId = undefined;
  }

  end(crashed: boolean): void {
    if (!crashed && !this.#turn.signal.aborted) this.endMessage();
    for (const call of this.#calls.values()) call.abandon(crashed);
  }

  #translate(update: acp.SessionUpdate): void {
    const turn = this.#turn;
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (this.#streamingId && update.messageId && update.messageId !== this.#streamingId) this.endMessage();
        this.#streamingId = update.messageId ?? null;
        turn.report({
          type: update.sessionUpdate === 'agent_thought_chunk' ? 'thought' : 'text',
          text: blockText(update.content),
        });
        break;
      case 'tool_call':
      case 'tool_call_update':
        if (!this.#calls.has(update.toolCallId)) this.endMessage();
        this.#call(update.toolCallId).update(update, (work) => this.#catchErrors(work));
        break;
      case 'plan': {
        const steps = update.entries.slice(0, MAX_STEPS).map(({ content, status }) => {
          return { text: head(content, LINE_LENGTH), state: STATES[status] };
        });
        if (JSON.stringify(steps) !== this.#plan) turn.report({ type: 'plan', steps });
        this.#plan = JSON.stringify(steps);
        break;
      }
      case 'usage_update':
        this.#usage = { ...update, cost: update.cost ?? this.#usage?.cost };
        break;
      case 'notice': {
        const sentence = head([update.title, update.description].filter(Boolean).join(': '), LINE_LENGTH);
        turn.report({ type: 'notice', sentence, tone: update.severity === 'info' ? 'info' : undefined });
      }
    }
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
    const call = this.#calls.get(id) ?? new ToolCallTracker(this.#turn, id);
    this.#calls.set(id, call);
    return call;
  }

  #catchErrors(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#fail(error);
    }
  }
}
