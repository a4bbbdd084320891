// Gets a turn its next step from the model, making room in the context first if need be.
import { randomBytes } from 'node:crypto';
import type { Turn } from './agent.ts';
import { compact, tailOf } from './context/compact.ts';
import { readGuidance } from './context/guidance.ts';
import { remembered, tokensIn } from './context/history.ts';
import { instructions } from './context/instructions.ts';
import { type Context, type Room, recall } from './context/recall.ts';
import type { Failure, Model, ModelRequest, OpenModel, Reply } from './models/model.ts';
import { callPatiently } from './models/patience.ts';
import { CALL_PREFIX, callsOf, type Step } from './step.ts';
import type { Tool } from './tools/tool.ts';

const MAX_COMPACTIONS = 3;

interface Setting {
  readonly model: Model;
  readonly room: Room;
  readonly request: Omit<ModelRequest, 'memos'>;
}

/** Its methods resolve with a sentence if the turn cannot go on. */
export class Stepper {
  readonly #turn: Turn;
  readonly #openModel: OpenModel;
  readonly #tools: () => Tool[];
  readonly #manual: string | undefined;
  #instructions: string | undefined;

  constructor(turn: Turn, openModel: OpenModel, tools: () => Tool[], manual: string | undefined) {
    this.#turn = turn;
    this.#openModel = openModel;
    this.#tools = tools;
    this.#manual = manual;
  }

  async step(reachedBefore: boolean): Promise<string | undefined> {
    const turn = this.#turn;
    const setting = await this.#set();
    if (typeof setting === 'string') return setting;
    const { model, request } = setting;
    let { room } = setting;
    let compactions = 0;

    while (!turn.signal.aborted) {
      const context = await recall(turn, room);
      const tailIn = (limit: number): ReturnType<typeof tailOf> =>
        compactions < MAX_COMPACTIONS ? tailOf(turn, context, limit) : undefined;
      let tail = context.isFull ? tailIn(room.limit) : undefined;
      if (!tail) {
        const memos = context.placed.map(({ memo }) => memo).reverse();
        const reply = await callPatiently(turn, model, { ...request, memos }, reachedBefore);
        if (turn.signal.aborted) break;
        if (reply.kind === 'step') return this.#record(reply, context, model);
        if (reply.kind === 'rejected' && context.hasImages) {
          // Otherwise one image that this model will not take would fail every later turn too.
          room = { ...room, images: false };
          turn.report({ type: 'retry', sentence: `${reply.cause}; trying again without images.` });
          continue;
        }
        // The context is smaller than it was said to be, or the estimate was low.
        if (reply.kind === 'overflow') tail = tailIn(Math.min(room.limit, context.weight));
        if (!tail) return sentenceFor(reply);
        turn.report({ type: 'retry', sentence: `${reply.cause}; trying again with less of it.` });
      }
      compactions++;
      const failure = await compact(turn, model, room, tail);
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
    this.#instructions ??= instructions({
      workspace,
      manual: this.#manual,
      guidance: readGuidance(workspace, turn.settings(), limit),
    });
    const tools = this.#tools();
    const onText: ModelRequest['onText'] = (type, text) => turn.report({ type, text });
    return {
      model,
      room: { limit, fixed: tokensIn(this.#instructions + JSON.stringify(tools)), images: model.seesImages },
      request: { conversation, signal, tools, onText, instructions: this.#instructions },
    };
  }

  #record({ origin, content, tokens, cost, outOfRoom }: Reply, context: Context, model: Model): string | undefined {
    const step: Step = { id: CALL_PREFIX + randomBytes(8).toString('hex'), tokens, origin, content };
    const usage = { context: tokens || context.tokens, contextLimit: model.contextLimit, cost };
    this.#turn.report({ type: 'step', data: step, usage });
    const unfinished = outOfRoom && callsOf(step).length === 0;
    return unfinished ? "The reply reached the model's limit on length: ask it to go on." : undefined;
  }
}

function sentenceFor({ cause, mend }: Failure): string {
  return `${cause}: ${mend}.`;
}
