// The terminal surface: it draws a view and maps keys, and knows nothing of the protocol.

export { drawDocument } from './document.ts';
export { KEY_GUIDE } from './keys.ts';
export { type PickItem, pick } from './picker.ts';
export type { Terminal, TtyOptions } from './tty.ts';
export { runTerminal, type SharedTerminal, type TerminalOptions } from './window.ts';
