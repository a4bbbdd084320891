// Notes between machines.
export * from './collection.ts';
export * from './describe.ts';
export * from './note.ts';
export * from './peers.ts';
export * from './post.ts';
export { CALLER_MARK } from './store/callers.ts';
export type { Page } from './store/file.ts';
export * from './store/store.ts';
