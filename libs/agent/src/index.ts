// The agent interface and the built-in agent.
export type * from './agent.ts';
