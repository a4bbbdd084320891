// A surface without a screen.
export * from './ask.ts';
export { columns, type Row } from './commands/columns.ts';
export { undelivered } from './courier.ts';
export type * from './device-files.ts';
export * from './export.ts';
export type { Sink } from './far/download.ts';
export { FarFiles, type Listing, type Located } from './far/far-files.ts';
export type { Viewer } from './far/viewer.ts';
export * from './inert.ts';
export { Link as EngineLink, type Reach } from './link.ts';
export * from './once.ts';
export { mentions } from './replica.ts';
export * from './shelf.ts';
export * from './size.ts';
export * from './upload.ts';
export * from './view/view-model.ts';
export type * from './view.ts';
export type { Target, Window, WindowOptions } from './window.ts';
