// Gets the next step from the model, first compacting the context if it is full.

import { randomBytes } from 'node:crypto';
import { redact } from '@belay/workspace';
import type { Turn, Usage } from './agent.ts';
import type { Context, ContextBudget } from './context/budget.ts';
import { buildContext } from './context/build-context.ts';
import { chooseTail, compact, type Tail } from './context/compact.ts';
import { estimateTokens, readHistory } from './context/history.ts';
import { halveResultBudget } from './context/shorten-results.ts';
import { buildSystemPrompt } from './context/system-prompt.ts';
import { isCommandLikely } from './expect-command.ts';
import { describeServerInstructions } from './mcp/instructions.ts';
import type { ToolOffer } from './mcp/tool-offer.ts';
import { emptyReplyFailure, isEmpty, runnableContent } from './models/incomplete-replies.ts';
import type { Failure, Model, ModelRequest, OpenModel, Reply } from './models/model.ts';
import { callWithRetries } from './models/retry.ts';
import type { TurnSetup } from './setup/turn-setup.ts';
import { CALL_PREFIX, listCalls, type Step } from './step.ts';

const MAX_COMPACTIONS = 3;
const MAX_HALVINGS = 3;
const MAX_EMPTY_REPLIES = 3;
/** Added to the retry after an empty reply, and never stored. An identical request could get the same reply. */
const EMPTY_REPLY_REMINDER = {
  kind: 'aside',
  text: 'Your last reply had no text and no tool call. Think less, and either call a tool or answer the person.',
} as const;
/** A reply that stops this near the context limit was cut off by that limit, and not by the limit on output. */
const NEARLY_FULL_SHARE = 0.95;

interface Prepared {
  readonly model: Model;
  readonly budget: ContextBudget;
  readonly request: Omit<ModelRequest, 'items'>;
}

/** What has been tried so far to get this step. */
interface Attempts {
  images: boolean;
  results?: number;
  compactions: number;
  halvings: number;
  emptyReplies: number;
}

interface Attempt {
  readonly model: Model;
  readonly budget: ContextBudget;
  readonly context: Context;
  readonly attempts: Attempts;
}

type NextAction =
  | { readonly action: 'ask again' }
  | { readonly action: 'compact'; readonly tail: Tail }
  | { readonly action: 'end'; readonly sentence: string | undefined };

const ASK_AGAIN: NextAction = { action: 'ask again' };

/** The public methods resolve with an error message if the turn cannot continue. */
export class StepRunner {
  readonly #turn: Turn;
  readonly #openModel: OpenModel;
  readonly #tools: ToolOffer;
  readonly #manual: string | undefined;
  readonly #setup: TurnSetup;

  constructor(turn: Turn, openModel: OpenModel, tools: ToolOffer, manual: string | undefined, setup: TurnSetup) {
    this.#setup = setup;
    this.#turn = turn;
    this.#openModel = openModel;
    this.#tools = tools;
    this.#manual = manual;
  }

  async step(reachedBefore: boolean): Promise<string | undefined> {
    const turn = this.#turn;
    const attempts: Attempts = { images: true, compactions: 0, halvings: 0, emptyReplies: 0 };
    while (!turn.signal.aborted) {
      const prepared = await this.#prepare();
      if (typeof prepared === 'string') return prepared;
      const { model, request } = prepared;
      await this.#setup.updateHistory(model.contextLimit);
      if (turn.signal.aborted) break;
      const budget = {
        ...prepared.budget,
        images: prepared.budget.images && attempts.images,
        results: attempts.results,
      };
      const context = await buildContext(turn, budget);
      const attempt = { model, budget, context, attempts };
      let next: NextAction | undefined = context.isFull ? this.#compaction(attempt, budget.limit) : undefined;
      if (!next) {
        const items = [
          ...context.entries.map(({ item }) => item).reverse(),
          ...(attempts.emptyReplies > 0 ? [EMPTY_REPLY_REMINDER] : []),
        ];
        if (request.tools.some(({ name }) => name === 'bash') && isCommandLikely(turn)) turn.expectCommand?.();
        const reply = await callWithRetries(turn, model, { ...request, items }, reachedBefore);
        if (turn.signal.aborted) break;
        const onCost = (cost: number): void =>
          turn.report({ type: 'boundary', usage: { context: context.tokens, contextLimit: model.contextLimit, cost } });
        if (reply.kind !== 'step' && (await this.#tools.recover(reply, model, request, onCost))) continue;
        next = reply.kind === 'step' ? this.#afterReply(reply, attempt) : this.#afterFailure(reply, attempt);
      }
      if (next.action === 'end') return next.sentence;
      const failure = next.action === 'compact' && (await compact(turn, model, budget, next.tail));
      if (failure) return formatFailure(failure);
    }
    return undefined;
  }

  /** Summarises the whole history, for `/compact`. */
  async compact(focus: string): Promise<string | undefined> {
    const turn = this.#turn;
    const [newest] = readHistory(turn);
    if (newest?.depth === undefined) {
      turn.report({ type: 'notice', tone: 'info', sentence: 'There is nothing more to compact.' });
      return undefined;
    }
    const prepared = await this.#prepare();
    if (typeof prepared === 'string') return prepared;
    const failure = await compact(turn, prepared.model, prepared.budget, { kept: 0 }, focus);
    return failure && formatFailure(failure);
  }

  async #prepare(): Promise<Prepared | string> {
    const turn = this.#turn;
    const { conversation, workspace, signal } = turn;
    const model = await this.#openModel(turn.settings());
    if (typeof model === 'string') return model;
    const limit = model.contextLimit;
    const limits = await turn.limits?.();
    if (limits?.limitsSpending && model.missingPrice) return model.missingPrice;
    const { offered, usable } = this.#tools.choose(limits, limit);
    const tools = offered.map(({ sandboxedParameters, ...tool }) => tool);
    const servers = describeServerInstructions(usable);
    const hasSkills = tools.some(({ name }) => name === 'skill');
    const fromSetup = this.#setup.forPrompt(limit, hasSkills);
    const text = buildSystemPrompt({
      workspace,
      manual: this.#manual,
      limits,
      subAgent: turn.subAgent?.kind,
      servers: servers && redact(servers, turn.settings()),
      ...fromSetup,
    });
    const onText: ModelRequest['onText'] = (type, piece) => turn.report({ type, text: piece });
    const whenTextIsDue = turn.whenTextIsDue?.bind(turn);
    const onNotice = (sentence: string): void => turn.report({ type: 'notice', sentence });
    return {
      model,
      budget: {
        limit,
        fixed: estimateTokens(text + JSON.stringify(tools.map(({ server, ...tool }) => tool))),
        images: model.seesImages,
      },
      request: { conversation, signal, tools, onText, whenTextIsDue, onNotice, instructions: text },
    };
  }

  #afterReply(reply: Reply, attempt: Attempt): NextAction {
    const { model, context, attempts } = attempt;
    const filledContext = reply.isCutOff && reply.tokens >= model.contextLimit * NEARLY_FULL_SHARE;
    const smaller = filledContext ? this.#makeRoom(attempt) : undefined;
    if (!smaller && !isEmpty(reply)) return { action: 'end', sentence: this.#record(reply, context, model) };

    const next = smaller ?? (++attempts.emptyReplies < MAX_EMPTY_REPLIES ? ASK_AGAIN : undefined);
    const cause = smaller ? 'The reply filled the context' : emptyReplyFailure(reply).cause;
    if (next) this.#turn.report({ type: 'retry', sentence: `${cause}; asking again.` });
    // The reply is discarded, but it still cost money.
    this.#turn.report({ type: 'boundary', usage: usageOf(reply, context, model) });
    return next ?? { action: 'end', sentence: formatFailure(emptyReplyFailure(reply)) };
  }

  #afterFailure(failure: Failure, attempt: Attempt): NextAction {
    if (failure.kind === 'rejected' && attempt.context.hasImages) {
      // Otherwise one image that this model rejects would fail every later turn too.
      attempt.attempts.images = false;
      this.#turn.report({ type: 'retry', sentence: `${failure.cause}; trying again without images.` });
      return ASK_AGAIN;
    }
    const next = failure.kind === 'overflow' ? this.#makeRoom(attempt) : undefined;
    if (next) this.#turn.report({ type: 'retry', sentence: `${failure.cause}; trying again with less of it.` });
    return next ?? { action: 'end', sentence: formatFailure(failure) };
  }

  /** The context is smaller than advertised, or the estimate was low. Undefined if nothing more can be removed. */
  #makeRoom(attempt: Attempt): NextAction | undefined {
    const { model, budget, context, attempts } = attempt;
    // The failed call revealed the real context size, so the next attempt will be sized to fit.
    if (model.contextLimit < budget.limit) return ASK_AGAIN;
    const results = attempts.halvings < MAX_HALVINGS ? halveResultBudget(context) : undefined;
    if (!results) return this.#compaction(attempt, Math.min(budget.limit, context.estimate));
    attempts.halvings++;
    attempts.results = results;
    return ASK_AGAIN;
  }

  #compaction({ context, attempts }: Attempt, limit: number): NextAction | undefined {
    const tail = attempts.compactions < MAX_COMPACTIONS ? chooseTail(this.#turn, context, limit) : undefined;
    if (tail) attempts.compactions++;
    return tail && { action: 'compact', tail };
  }

  #record(reply: Reply, context: Context, model: Model): string | undefined {
    const { origin, tokens, sent, isCutOff: outOfRoom } = reply;
    const id = CALL_PREFIX + randomBytes(8).toString('hex');
    const step: Step = { id, tokens, sent, origin, content: runnableContent(reply) };
    for (const { block } of listCalls(step)) {
      const text = this.#tools
        .callable()
        .find(({ name }) => name === block.name)
        ?.toReply?.(block.arguments);
      if (text) this.#turn.report({ type: 'text', text: `\n\n${text}` });
    }
    this.#turn.report({ type: 'step', data: step, usage: usageOf(reply, context, model) });
    const unfinished = outOfRoom && listCalls(step).length === 0;
    return unfinished ? "The reply reached the model's limit on length: ask it to go on." : undefined;
  }
}

function usageOf({ tokens, cost }: Reply, context: Context, { contextLimit }: Model): Usage {
  return { context: tokens || context.tokens, contextLimit, cost };
}

function formatFailure({ cause, fix }: Failure): string {
  return `${cause}: ${fix}.`;
}
