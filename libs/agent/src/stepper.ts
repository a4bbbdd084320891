// Gets a turn its next step from the model, making room in the context first if need be.
import { randomBytes } from 'node:crypto';
import type { Turn, Usage } from './agent.ts';
import { compact, type Tail, tailOf } from './context/compact.ts';
import { readGuidance } from './context/guidance.ts';
import { remembered, tokensIn } from './context/history.ts';
import { instructions } from './context/instructions.ts';
import { type Context, type Room, recall } from './context/recall.ts';
import { halvedResults } from './context/results.ts';
import type { Failure, Model, ModelRequest, OpenModel, Reply } from './models/model.ts';
import { callPatiently } from './models/patience.ts';
import { contentOf, emptiness, isEmpty } from './models/replies.ts';
import { CALL_PREFIX, callsOf, type Step } from './step.ts';
import type { Tool } from './tools/tool.ts';

const MAX_COMPACTIONS = 3;
const MAX_HALVINGS = 3;
const MAX_EMPTY_REPLIES = 3;
/** Sent with the next attempt and never stored. The same request could well get the same reply. */
const NUDGE = {
  kind: 'aside',
  text: 'Your last reply had no text and no tool call. Think less, and either call a tool or answer the person.',
} as const;
/** A reply that is cut off this near the end of the context was cut off by the context. */
const BRIM_SHARE = 0.95;

interface Setting {
  readonly model: Model;
  readonly room: Room;
  readonly request: Omit<ModelRequest, 'memos'>;
}

/** What has been tried to get one step. */
interface Attempts {
  images: boolean;
  results?: number;
  compactions: number;
  halvings: number;
  empties: number;
}

interface Attempt {
  readonly model: Model;
  readonly room: Room;
  readonly context: Context;
  readonly attempts: Attempts;
}

type Next =
  | { readonly action: 'ask again' }
  | { readonly action: 'compact'; readonly tail: Tail }
  | { readonly action: 'end'; readonly sentence: string | undefined };

const ASK_AGAIN: Next = { action: 'ask again' };

/** Its methods resolve with a sentence if the turn cannot go on. */
export class Stepper {
  readonly #turn: Turn;
  readonly #openModel: OpenModel;
  readonly #tools: () => Tool[];
  readonly #manual: string | undefined;
  #instructions: { readonly limit: number; readonly text: string } | undefined;

  constructor(turn: Turn, openModel: OpenModel, tools: () => Tool[], manual: string | undefined) {
    this.#turn = turn;
    this.#openModel = openModel;
    this.#tools = tools;
    this.#manual = manual;
  }

  async step(reachedBefore: boolean): Promise<string | undefined> {
    const turn = this.#turn;
    const attempts: Attempts = { images: true, compactions: 0, halvings: 0, empties: 0 };
    while (!turn.signal.aborted) {
      const setting = await this.#set();
      if (typeof setting === 'string') return setting;
      const { model, request } = setting;
      const room = { ...setting.room, images: setting.room.images && attempts.images, results: attempts.results };
      const context = await recall(turn, room);
      const attempt = { model, room, context, attempts };
      let next: Next | undefined = context.isFull ? this.#compaction(attempt, room.limit) : undefined;
      if (!next) {
        const memos = [...context.placed.map(({ memo }) => memo).reverse(), ...(attempts.empties > 0 ? [NUDGE] : [])];
        const reply = await callPatiently(turn, model, { ...request, memos }, reachedBefore);
        if (turn.signal.aborted) break;
        next = reply.kind === 'step' ? this.#afterReply(reply, attempt) : this.#afterFailure(reply, attempt);
      }
      if (next.action === 'end') return next.sentence;
      const failure = next.action === 'compact' && (await compact(turn, model, room, next.tail));
      if (failure) return sentenceFor(failure);
    }
    return undefined;
  }

  /** Summarises all that the model remembers, as a person asked. */
  async compact(focus: string): Promise<string | undefined> {
    const turn = this.#turn;
    const [newest] = remembered(turn);
    if (newest?.depth === undefined) {
      turn.report({ type: 'notice', tone: 'info', sentence: 'There is nothing more to compact.' });
      return undefined;
    }
    const setting = await this.#set();
    if (typeof setting === 'string') return setting;
    const failure = await compact(turn, setting.model, setting.room, { kept: 0 }, focus);
    return failure && sentenceFor(failure);
  }

  async #set(): Promise<Setting | string> {
    const turn = this.#turn;
    const { conversation, workspace, signal } = turn;
    const model = await this.#openModel(turn.settings());
    if (typeof model === 'string') return model;
    const limit = model.contextLimit;
    if (this.#instructions?.limit !== limit) {
      const guidance = readGuidance(workspace, turn.settings(), limit);
      this.#instructions = { limit, text: instructions({ workspace, manual: this.#manual, guidance }) };
    }
    const { text } = this.#instructions;
    const tools = this.#tools();
    const onText: ModelRequest['onText'] = (type, piece) => turn.report({ type, text: piece });
    const onNotice = (sentence: string): void => turn.report({ type: 'notice', sentence });
    return {
      model,
      room: { limit, fixed: tokensIn(text + JSON.stringify(tools)), images: model.seesImages },
      request: { conversation, signal, tools, onText, onNotice, instructions: text },
    };
  }

  #afterReply(reply: Reply, attempt: Attempt): Next {
    const { model, context, attempts } = attempt;
    const isAtBrim = reply.outOfRoom && reply.tokens >= model.contextLimit * BRIM_SHARE;
    const smaller = isAtBrim ? this.#makeRoom(attempt) : undefined;
    if (!smaller && !isEmpty(reply)) return { action: 'end', sentence: this.#record(reply, context, model) };

    const next = smaller ?? (++attempts.empties < MAX_EMPTY_REPLIES ? ASK_AGAIN : undefined);
    const cause = smaller ? 'The reply filled the context' : emptiness(reply).cause;
    if (next) this.#turn.report({ type: 'retry', sentence: `${cause}; asking again.` });
    // It is not kept, and is paid for all the same.
    this.#turn.report({ type: 'boundary', usage: usageOf(reply, context, model) });
    return next ?? { action: 'end', sentence: sentenceFor(emptiness(reply)) };
  }

  #afterFailure(failure: Failure, attempt: Attempt): Next {
    if (failure.kind === 'rejected' && attempt.context.hasImages) {
      // Otherwise one image that this model will not take would fail every later turn too.
      attempt.attempts.images = false;
      this.#turn.report({ type: 'retry', sentence: `${failure.cause}; trying again without images.` });
      return ASK_AGAIN;
    }
    const next = failure.kind === 'overflow' ? this.#makeRoom(attempt) : undefined;
    if (next) this.#turn.report({ type: 'retry', sentence: `${failure.cause}; trying again with less of it.` });
    return next ?? { action: 'end', sentence: sentenceFor(failure) };
  }

  /** The context is smaller than it was said to be, or the estimate was low. Undefined if nothing more can go. */
  #makeRoom(attempt: Attempt): Next | undefined {
    const { model, room, context, attempts } = attempt;
    // The call has learned the real context, by which the next attempt is measured.
    if (model.contextLimit < room.limit) return ASK_AGAIN;
    const results = attempts.halvings < MAX_HALVINGS ? halvedResults(context) : undefined;
    if (!results) return this.#compaction(attempt, Math.min(room.limit, context.weight));
    attempts.halvings++;
    attempts.results = results;
    return ASK_AGAIN;
  }

  #compaction({ context, attempts }: Attempt, limit: number): Next | undefined {
    const tail = attempts.compactions < MAX_COMPACTIONS ? tailOf(this.#turn, context, limit) : undefined;
    if (tail) attempts.compactions++;
    return tail && { action: 'compact', tail };
  }

  #record(reply: Reply, context: Context, model: Model): string | undefined {
    const { origin, tokens, sent, outOfRoom } = reply;
    const id = CALL_PREFIX + randomBytes(8).toString('hex');
    const step: Step = { id, tokens, sent, origin, content: contentOf(reply) };
    this.#turn.report({ type: 'step', data: step, usage: usageOf(reply, context, model) });
    const unfinished = outOfRoom && callsOf(step).length === 0;
    return unfinished ? "The reply reached the model's limit on length: ask it to go on." : undefined;
  }
}

function usageOf({ tokens, cost }: Reply, context: Context, { contextLimit }: Model): Usage {
  return { context: tokens || context.tokens, contextLimit, cost };
}

function sentenceFor({ cause, mend }: Failure): string {
  return `${cause}: ${mend}.`;
}
