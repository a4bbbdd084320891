// Starting processes, and making sure that they end.
export * from './exit-hook.ts';
export * from './json-lines.ts';
export * from './keep-awake.ts';
export * from './orphans.ts';
export * from './start.ts';
export * from './stdio-server.ts';
export * from './watcher.ts';
