// A machine with default settings and a scripted model, and the turns that the cases have it run.
import assert from 'node:assert/strict';
import { type Call, toStep } from '../../../journeys/sandbox/fixtures.ts';
import type { Machine } from '../../../machine.ts';
import { type ScriptedModel, startModel } from '../../../model.ts';
import type { Testbed } from '../../testbed.ts';
import { timeCommand } from './timers.ts';

export interface Agent {
  readonly machine: Machine;
  readonly model: ScriptedModel;
}

export interface ScriptedTurn {
  readonly message: string;
  readonly reply: string;
}

export async function startAgent(testbed: Testbed, messages?: number): Promise<Agent> {
  const model = testbed.own(await startModel());
  const machine = await testbed.machine({ model, messages });
  machine.env.BELAY_SANDBOX = '';
  return { machine, model };
}

/** Returns a word that nothing on a screen or in a file has yet. */
export const newTag = (): string => `t${crypto.randomUUID().slice(0, 8)}`;

/** Scripts a turn that makes these calls, one in each step. */
export function scriptTurn({ model }: Agent, calls: readonly Call[] = [], tag: string = newTag()): ScriptedTurn {
  const turn = { message: `Do ${tag}`, reply: `Did ${tag}.` };
  model.script(turn.message, [...calls.map(toStep), { text: turn.reply }]);
  return turn;
}

/** Times `--once` in a new conversation. What the model was sent last must have each of `wanted`. */
export async function timeTurn(agent: Agent, calls: readonly Call[], wanted: readonly string[]): Promise<number> {
  const { message, reply } = scriptTurn(agent, calls);
  const ms = await timeCommand(agent.machine, ['--new', '--once', message, '--yes'], reply);
  assertSent(agent, wanted);
  return ms;
}

/** Checks the last request to the model, apart from the model's own messages. */
export function assertSent({ model }: Agent, wanted: readonly string[]): void {
  const { messages = [] } = model.requests().at(-1) ?? {};
  const sent = JSON.stringify(messages.filter(({ role }) => role !== 'assistant'));
  for (const text of wanted) assert(sent.includes(text), `The model did not get "${text}":\n${sent.slice(-2000)}`);
}
