// The built-in agent's modes (X5). An outside agent has modes of its own.

export const MODES = [
  { id: 'plan', description: 'nothing is written, and the model proposes a plan' },
  { id: 'ask', description: 'edits and commands are questions' },
  { id: 'auto', description: 'work in the sandbox goes ahead, and anything more is a question' },
  { id: 'full', description: 'no sandbox, and none of the usual questions' },
] as const;

export type Mode = (typeof MODES)[number]['id'];

export const parseMode = (name: string | undefined): Mode | undefined =>
  MODES.find(({ id }) => id === name?.trim().toLowerCase())?.id;

/** The tool with which the model asks the user to approve a plan. */
export const PLAN_TOOL = 'propose_plan';
