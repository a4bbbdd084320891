// The files in BELAY_HOME, and the means to read and write them safely.
export * from './database.ts';
export * from './environment.ts';
export { causeOf, codeOf, diskRefusal } from './failure.ts';
export * from './garbage.ts';
export * from './home.ts';
export * from './keys-file.ts';
export * from './lock.ts';
export * from './pieces.ts';
export * from './private-file.ts';
export * from './settings.ts';
export * from './tenure.ts';
