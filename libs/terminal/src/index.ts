// The terminal surface. It draws a view and maps keys, and knows nothing of the protocol.

export { drawDocument } from './markdown/document.ts';
export { pick } from './picker.ts';

export { createTerminal, type SharedTerminal, type TerminalOptions } from './window/window.ts';
