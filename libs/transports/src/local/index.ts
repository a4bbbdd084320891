// Reaching the engine on this machine, and starting it.
export * from './dial.ts';
export * from './engine-process.ts';
export * from './launcher.ts';
export * from './listen.ts';
export * from './stop-mark.ts';
