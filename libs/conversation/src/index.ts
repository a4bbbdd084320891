// The Yjs shape of a conversation, and its pure rules.

export * from './attachment.ts';
export * from './clip.ts';
export * from './controls.ts';
export * from './draft.ts';
export * from './edit.ts';
export * from './entry.ts';
export * from './id.ts';
export * from './keyboard.ts';
export * from './live-page.ts';
export * from './offers.ts';
export * from './page.ts';
export * from './queue.ts';
export * from './request.ts';
export * from './status.ts';
export * from './updates.ts';
