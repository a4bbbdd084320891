// Notes between machines.
export * from './collection.ts';
export * from './format.ts';
export * from './note.ts';
export * from './note-service.ts';
export * from './peers.ts';
export type { Page } from './store/database.ts';
export { CALLER_MARK } from './store/ssh-callers.ts';
export * from './store/store.ts';
