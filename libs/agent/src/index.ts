// The agent interface and the built-in agent. Whatever is heavy loads when the first turn runs.
export type * from './agent.ts';
export { builtInAgent, demoAgent, shellTask } from './built-in.ts';
export { chooseModel, hasModel } from './models/choice.ts';
