// Turns a transcript's events into the protocol's session updates.
import type * as acp from '@agentclientprotocol/sdk';
import { cleanOutputLine, formatChanges, sanitize, sanitizeLine, UNKNOWN_OUTCOME } from '@belay/client';
import type { TurnEvent } from '@belay/client/headless';
import { ASK_TOOL, nameOf, PLAN_LIST_TOOL, tail } from '@belay/conversation';
import { describeCall, toCodeBlock, toContent, type Workspace } from './call-content.ts';
import { toText } from './editor.ts';

/** Each update repeats a running call's output, so only its end is sent. */
const RUNNING_OUTPUT_LENGTH = 4_000;
const PLAN_STATES = { pending: 'pending', running: 'in_progress', done: 'completed' } as const;

type ChunkKind = 'user_message_chunk' | 'agent_message_chunk' | 'agent_thought_chunk';

interface OpenCall {
  readonly content: readonly acp.ToolCallContent[];
  output: string;
}

export class UpdateWriter {
  readonly #send: (update: acp.SessionUpdate) => void;
  readonly #workspace: Workspace;
  readonly #calls = new Map<number, OpenCall>();
  /** The last update, if it was a chunk. An editor may join chunks of one kind, whatever their ids. */
  #last: { readonly kind: ChunkKind; readonly id: string } | undefined;
  #remarks = 0;

  constructor(send: (update: acp.SessionUpdate) => void, workspace: Workspace) {
    this.#send = send;
    this.#workspace = workspace;
  }

  say(markdown: string): void {
    this.#chunk('agent_message_chunk', `belay-${this.#remarks++}`, markdown);
  }

  write(event: TurnEvent): void {
    switch (event.type) {
      case 'message': {
        const files = event.files.map((path) => `\n\nAttached: ${nameOf({ path })}`).join('');
        this.#chunk('user_message_chunk', event.message, event.text + files);
        break;
      }
      case 'text':
      case 'thought': {
        const kind = event.type === 'text' ? 'agent_message_chunk' : 'agent_thought_chunk';
        this.#chunk(kind, `reply-${event.reply}`, event.text);
        break;
      }
      case 'cut':
        this.say('> The reply was cut off here.');
        break;
      case 'notice':
        this.say(quote(event.text));
        break;
      case 'call':
        this.#startCall(event);
        break;
      case 'output':
      case 'progress':
        this.#showOutput(event);
        break;
      case 'result':
        this.#finishCall(event);
        break;
      case 'plan':
        this.#send({ sessionUpdate: 'plan', entries: event.steps.map(toPlanEntry) });
        break;
      case 'usage': {
        const cost = event.cost > 0 ? { amount: event.cost, currency: 'USD' } : undefined;
        const [used, size] = [Math.round(event.context), Math.round(event.contextLimit)];
        this.#send({ sessionUpdate: 'usage_update', used, size, cost });
        break;
      }
      case 'end':
        if (event.outcome === 'failed') this.say(quote(event.sentence ?? 'The turn failed.'));
        if (event.outcome === 'stopped') this.say('> Stopped.');
        if (event.changes) this.say(`> Changed ${formatChanges(event.changes)}: \`/diff last\` shows it.`);
    }
  }

  /** Call when the editor shows a message of its own user, which separates the chunks before and after it. */
  startPrompt(): void {
    this.#last = undefined;
  }

  #chunk(kind: ChunkKind, id: string, text: string): void {
    const gap = this.#last?.kind === kind && this.#last.id !== id ? '\n\n' : '';
    this.#last = { kind, id };
    this.#send({ sessionUpdate: kind, messageId: id, content: toText(gap + sanitize(text)) });
  }

  #startCall(event: TurnEvent<'call'>): void {
    // The plan or the questions are shown instead.
    if (event.tool === PLAN_LIST_TOOL || event.tool === ASK_TOOL) return;
    const described = describeCall(event, this.#workspace);
    this.#calls.set(event.call, { content: described.content, output: '' });
    this.#last = undefined;
    this.#send({ sessionUpdate: 'tool_call', toolCallId: `call-${event.call}`, status: 'in_progress', ...described });
  }

  #showOutput({ type, call: id, text }: TurnEvent<'output' | 'progress'>): void {
    const call = this.#calls.get(id);
    if (!call) return;
    call.output = tail(type === 'output' ? call.output + text : text, RUNNING_OUTPUT_LENGTH);
    const content = [...call.content, formatOutput(call.output)];
    this.#send({ sessionUpdate: 'tool_call_update', toolCallId: `call-${id}`, content });
  }

  #finishCall({ call: id, status, summary = '', output }: TurnEvent<'result'>): void {
    const call = this.#calls.get(id);
    if (!call) return;
    this.#calls.delete(id);
    const why =
      status === 'unknown' ? UNKNOWN_OUTCOME : [...new Set([status, sanitizeLine(summary)])].filter(Boolean).join(': ');
    const content = [...call.content, ...(status === 'ok' ? [] : [toContent(why)])];
    if (output.trim() !== '') content.push(formatOutput(output));
    const toolCallId = `call-${id}`;
    this.#send({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: status === 'ok' ? 'completed' : 'failed',
      content,
    });
  }
}

export const quote = (text: string): string => text.replace(/^/gm, '> ');

const formatOutput = (output: string): acp.ToolCallContent =>
  toContent(toCodeBlock(sanitize(output.split('\n').map(cleanOutputLine).join('\n'))));

function toPlanEntry({ text, state }: TurnEvent<'plan'>['steps'][number]): acp.PlanEntry {
  return { content: sanitizeLine(text), status: PLAN_STATES[state], priority: 'medium' };
}
