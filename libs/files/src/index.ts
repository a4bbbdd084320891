// A device's own files.
export * from './disk-files.ts';
