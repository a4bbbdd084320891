// Fetching a runtime or a tool from its makers' npm package.
export * from './fetch.ts';
export * from './pins.ts';
