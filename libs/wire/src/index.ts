// What travels between a surface and an engine, whatever the transport.
export * from './clock.ts';
export * from './pipe.ts';
export * from './redial.ts';
export * from './refusal.ts';
export * from './relay-refusals.ts';
