// The engine: conversations, turns and the store.
export { Engine, type Exit } from './engine.ts';
export type * from './options.ts';
export type { PairedDevice } from './store/devices.ts';
export { MIGRATIONS } from './store/schema.ts';
export { Store } from './store/store.ts';
