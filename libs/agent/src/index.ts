// The agent interface and the built-in agent. Whatever is heavy loads when the first turn runs.
export type * from './agent.ts';
export { builtInAgent, demoAgent } from './built-in.ts';
export { contains, isInside, type Place, realPath, rootOf } from './edges.ts';
export { hasModel } from './models/choice.ts';
