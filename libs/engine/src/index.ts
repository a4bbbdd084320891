// The engine: the background process that owns conversations, runs their turns and stores them.
export { Engine } from './engine.ts';
export type { EngineOptions } from './options.ts';
export { MIGRATIONS } from './store/schema.ts';
export { Store } from './store/store.ts';
