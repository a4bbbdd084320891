// What travels between a surface and an engine, whatever the transport.
export * from './clock.ts';
export * from './command-refusals.ts';
export * from './connection.ts';
export * from './file-refusals.ts';
export { concat } from './frame.ts';
export * from './hosting-refusals.ts';
export type { Message } from './message.ts';
export * from './note-protocol.ts';
export * from './note-refusals.ts';
export * from './pipe.ts';
export * from './protocol.ts';
export * from './push-protocol.ts';
export * from './redial.ts';
export * from './refusal.ts';
export * from './refusals.ts';
export * from './relay-refusals.ts';
export * from './ssh-refusals.ts';
export type { Stream } from './stream.ts';
