// /model, /thinking, /mode and /agent: each picks from a list of options, or takes a typed name.

import {
  BUILT_IN,
  describeUnknownAgent,
  isAgentName,
  listRunningJobs,
  type Offers,
  parseMode,
  type Status,
  THINKING_LEVELS,
} from '@belay/conversation';
import { commandRefusals, final, sandboxRefusals } from '@belay/wire';
import type { NewRequest, Session } from '../../session/session.ts';
import { filterByWords } from '../../text/filter-by-words.ts';
import { listModes } from '../../view/modes.ts';
import type { Completion } from '../../view/surface-api.ts';
import type { Command, CommandContext } from '../command.ts';

type Option = NonNullable<Offers['models']>[number];

interface ChoiceSpec {
  readonly name: string;
  readonly description: string;
  /** What is chosen, if the command's name does not say. */
  readonly noun?: string;
  options(status: Status): readonly Option[];
  current(status: Status): string | undefined;
  request(id: string): NewRequest;
  /** If the engine lists any options, no other name is accepted. */
  readonly exhaustive?: boolean;
  /** The message to show when there are no options. */
  whenEmpty(status: Status): string;
}

export const model: Command = choiceCommand({
  name: 'model',
  description: 'choose the model for this conversation',
  options: ({ offers }) => offers?.models ?? [],
  current: ({ chosenModel, model }) => chosenModel ?? model,
  request: (model) => ({ kind: 'model', model }),
  whenEmpty: ({ agent }) =>
    agent ? `${agent} has not listed its models yet: type a name.` : "Type a model's name, such as ollama/qwen3.",
});

const thinkingChoice = choiceCommand({
  name: 'thinking',
  noun: 'level of thinking',
  description: 'choose how much the model thinks before it answers',
  options: ({ offers }) => [
    ...(offers?.levels?.filter(({ id }) => id !== 'default') ?? THINKING_LEVELS.map((id) => ({ id }))),
    { id: 'default', description: 'as the settings say' },
  ],
  current: ({ chosenThinking = 'default' }) => chosenThinking,
  request: (level) => ({ kind: 'thinking', level }),
  exhaustive: true,
  whenEmpty: () => '',
});

export const thinking: Command = {
  ...thinkingChoice,
  run(context, argument): void | Promise<void> {
    const { agent, offers } = context.session.status;
    if (agent && offers?.levels?.length === 0 && argument !== 'default') throw commandRefusals.noThinking(agent);
    return thinkingChoice.run(context, argument);
  },
};

export const mode: Command = choiceCommand({
  name: 'mode',
  description: 'choose how much the agent may do without asking',
  options: listModes,
  current: ({ agent, offers, mode }) => (agent ? offers?.mode : mode),
  request: (mode) => ({ kind: 'mode', mode }),
  exhaustive: true,
  whenEmpty: ({ agent }) =>
    agent ? `${agent} has not listed its modes yet: type a name.` : sandboxRefusals.noModes().message,
});

const agentChoice = choiceCommand({
  name: 'agent',
  description: 'choose the agent for this conversation',
  options: ({ offers }) => [
    ...(offers?.agents ?? []).map((id) => ({ id })),
    { id: BUILT_IN, description: 'the built-in agent' },
  ],
  current: ({ agent }) => agent ?? BUILT_IN,
  request: (agent) => ({ kind: 'agent', agent }),
  whenEmpty: () => '',
});

export const agent: Command = {
  ...agentChoice,
  run(context, argument): void | Promise<void> {
    if (!/^\S+$/.test(argument) || !findUnknown(context.session, argument)) return agentChoice.run(context, argument);
    return refreshAgents(context).then(() => {
      const sentence = findUnknown(context.session, argument);
      if (sentence) throw final('no-agent', sentence);
      return agentChoice.run(context, argument);
    });
  },
};

function findUnknown({ status }: Session, name: string): string | undefined {
  const installed = status.offers?.agents;
  return installed && !isAgentName(name, installed) ? describeUnknownAgent(name, installed) : undefined;
}

/** Choosing the same agent has the engine read its settings, to which the user may just have added one. */
async function refreshAgents({ session, window }: CommandContext): Promise<void> {
  await session.request({ kind: 'agent', agent: expectedStatus(session).agent ?? BUILT_IN });
  await window.until(() => !session.connection || (session.unsent.length === 0 && session.transcript.caughtUp));
}

/** The status has no mode until a window has joined, or if the engine is too old. Only its reply tells which. */
async function requestFirstMode(session: Session, mode: string): Promise<void> {
  await session.request({ kind: 'mode', mode });
  const { promise, resolve } = Promise.withResolvers<void>();
  const changed = (): void => void (session.unsent.length === 0 && session.transcript.caughtUp && resolve());
  const unsubscribe = session.subscribe({ changed });
  changed();
  await promise.finally(unsubscribe);
  if (!session.status.agent && !session.status.mode) throw sandboxRefusals.noModes();
}

/** While a change of agent is on its way to the engine, the status still has the previous agent's choices. */
function expectedStatus({ status, unsent }: Session): Status {
  const requested = unsent.filter((request) => request.kind === 'agent').at(-1)?.agent;
  if (!requested || requested === (status.agent ?? BUILT_IN)) return status;
  const agent = requested === BUILT_IN ? undefined : requested;
  return { ...status, agent, offers: { agents: status.offers?.agents } };
}

function choiceCommand(spec: ChoiceSpec): Command {
  const { name, noun = name, description, options, current, request, exhaustive, whenEmpty } = spec;
  const isNamed = (option: Option, typed: string): boolean =>
    [option.id, option.name].some((each) => each?.toLowerCase() === typed.toLowerCase());
  const matching = (status: Status, typed: string): Option[] =>
    filterByWords(options(status), typed, (option) => ['', `${option.id} ${option.name ?? ''}`]).toSorted(
      (a, b) => Number(isNamed(b, typed)) - Number(isNamed(a, typed)),
    );
  return {
    name,
    description,
    run({ session, prompt, say }, argument): void | Promise<void> {
      const status = expectedStatus(session);
      if (name === 'mode' && !status.agent && !status.mode) {
        const id = parseMode(argument);
        return id ? requestFirstMode(session, id) : prompt(`/${name} ${argument}`);
      }
      if (argument === '') {
        if (options(status).length === 0) say(whenEmpty(status));
        return prompt(`/${name} `);
      }
      const offered = options(status).find((option) => isNamed(option, argument));
      const id = offered?.id ?? argument;
      const all = options(status).map((option) => option.id);
      if (!offered && exhaustive && all.length > 0) throw commandRefusals.notOffered(noun, argument, all);
      if (!offered && !/^\S{1,256}$/.test(id)) throw commandRefusals.usage(name, 'one name');
      const isAtOnce = name === 'mode' && !status.agent;
      const later = status.turn ? ' once this turn has ended' : ' from the next message on';
      const effect = isAtOnce ? `: ${offered?.description}` : later;
      const jobs =
        isAtOnce && listRunningJobs(status).length > 0 ? ' Running jobs keep the access that they have.' : '';
      return session.request(request(id)).then(() => say(`The ${noun} is ${id}${effect}.${jobs}`));
    },
    async complete({ session }, argument): Promise<Completion[]> {
      const status = expectedStatus(session);
      const typed = argument.trim();
      const matches = matching(status, typed);
      const offered = matches.map(({ id, ...option }): Completion => {
        const words = [id === current(status) && 'in use', option.name !== id && option.name, option.description];
        return { text: `/${name} ${id}`, label: id, description: words.filter(Boolean).join(' · '), next: 'run' };
      });
      if (exhaustive || !/^\S+$/.test(typed) || !matches[0] || isNamed(matches[0], typed)) return offered;
      return [
        ...offered,
        { text: `/${name} ${typed}`, label: typed, description: 'as typed', next: 'run', fallback: true },
      ];
    },
  };
}
