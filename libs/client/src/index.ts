// A surface without a screen.
export * from './inert.ts';
export type * from './view.ts';
