// The ssh transport: connecting to an engine on another machine.
export { splitDestination } from './destination.ts';
export type { Prompt, Prompter } from './session.ts';
export * from './transport.ts';
