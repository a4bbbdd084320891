// Downloads of Deno and ripgrep from their official npm packages.
export * from './fetch.ts';
export * from './pins.ts';
