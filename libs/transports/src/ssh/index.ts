// Reaching an engine over ssh.
export { type Destination, splitDestination } from './destination.ts';
export type { Person, Prompt } from './session.ts';
export * from './transport.ts';
