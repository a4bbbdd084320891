// A turn: run the calls that are waiting, ask the model for the next step, and go round until it calls no tool.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Turn, TurnOutcome } from './agent.ts';
import { runCall } from './call.ts';
import { recall } from './context.ts';
import { instructions } from './instructions.ts';
import type { Model, OpenModel } from './models/model.ts';
import { type Call, callsOf, Step } from './step.ts';
import { TOOLS } from './tools/index.ts';
import type { Tool } from './tools/tool.ts';

const DONE: TurnOutcome = { status: 'done' };
const MAX_ATTEMPTS = 8;
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 30_000;
/** The rest of the context is for the instructions, the tools and the reply. */
const HISTORY_SHARE = 0.75;

export async function runTurn(turn: Turn, openModel: OpenModel, more: () => Tool[] = () => []): Promise<TurnOutcome> {
  const tools = (): Tool[] => [...TOOLS, ...more()];
  while (!turn.signal.aborted) {
    const { calls, next } = standing(turn);
    for (const call of calls) {
      await runCall(call, turn, tools());
      if (turn.signal.aborted) return DONE;
    }
    if (!turn.steer() && next === 'nothing') break;

    const model = await openModel(turn.settings());
    const sentence = typeof model === 'string' ? model : await takeStep(turn, model, tools(), next === 'later step');
    if (sentence) return { status: 'failed', sentence };
  }
  return DONE;
}

interface Standing {
  /** The last step's calls that have no result. */
  readonly calls: readonly Call[];
  readonly next: 'first step' | 'later step' | 'nothing';
}

/** Read from the history and never remembered, so that going on after a crash is the same as going on. */
function standing(turn: Turn): Standing {
  const answered = new Set<string>();
  for (const memo of turn.history()) {
    if (memo.kind === 'result') {
      answered.add(memo.call);
      continue;
    }
    const step = memo.kind === 'step' ? Step.safeParse(memo.data).data : undefined;
    if (!step) return { calls: [], next: 'first step' };
    const calls = callsOf(step);
    return { calls: calls.filter(({ id }) => !answered.has(id)), next: calls.length > 0 ? 'later step' : 'nothing' };
  }
  return { calls: [], next: 'nothing' };
}

/** Calls the model until it gives a step. Returns a sentence if the turn cannot go on. */
async function takeStep(turn: Turn, model: Model, tools: Tool[], reachedBefore: boolean): Promise<string | undefined> {
  let room = { tokens: model.contextLimit * HISTORY_SHARE, images: model.seesImages };
  let context = recall(turn, room);
  for (let attempt = 1; !turn.signal.aborted; attempt++) {
    const reply = await model.call({
      conversation: turn.conversation,
      instructions: instructions(turn.workspace),
      tools,
      memos: context.memos,
      signal: turn.signal,
      onText: (type, text) => turn.report({ type, text }),
    });
    if (turn.signal.aborted) break;

    if (reply.kind === 'step') {
      const { origin, content } = reply;
      const step: Step = { id: `call_${randomBytes(8).toString('hex')}`, shown: context.shown, origin, content };
      const usage = { context: reply.tokens || context.tokens, contextLimit: model.contextLimit, cost: reply.cost };
      turn.report({ type: 'step', data: step, usage });
      const unfinished = reply.outOfRoom && callsOf(step).length === 0;
      return unfinished ? "The reply reached the model's limit on length: ask it to go on." : undefined;
    }

    const sentence = `${reply.cause}: ${reply.mend}.`;
    if (attempt === MAX_ATTEMPTS) return sentence;
    if (reply.kind === 'overflow') {
      const { shown } = context;
      room = { ...room, tokens: context.tokens - 1 };
      context = recall(turn, room);
      if (context.shown === shown) return sentence;
      turn.report({ type: 'retry', sentence: `${reply.cause}; trying again with less of it.` });
    } else if (reply.kind === 'rejected' && context.hasImages) {
      // Otherwise one image that this model will not take would fail every later turn too.
      room = { ...room, images: false };
      context = recall(turn, room);
      turn.report({ type: 'retry', sentence: `${reply.cause}; trying again without images.` });
    } else if (reply.kind === 'passing' || (reply.kind === 'unreachable' && (reachedBefore || attempt > 1))) {
      const wait = reply.waitMs ?? backOff(attempt);
      const when = `in ${Math.ceil(wait / 1000)} s (${attempt + 1} of ${MAX_ATTEMPTS})`;
      turn.report({ type: 'retry', sentence: `${reply.cause}; trying again ${when}.` });
      // It rejects only on a stop, which the loop sees.
      await sleep(wait, undefined, { signal: turn.signal }).catch(() => {});
    } else {
      return sentence;
    }
  }
  return undefined;
}

function backOff(attempt: number): number {
  return Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_WAIT_MS) * (1 - Math.random() / 4);
}
