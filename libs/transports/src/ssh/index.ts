// The ssh transport: connecting to an engine on another machine.
export { type Destination, splitDestination } from './destination.ts';
export type { Person, Prompt } from './session.ts';
export * from './transport.ts';
