// A device's own files, and its copies of far ones.
export * from './disk-files.ts';
export * from './sqlite-device-store.ts';
