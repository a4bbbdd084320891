// What the terminal and the page both need in order to draw the view.
export * from './calls.ts';
export * from './conversations.ts';
export * from './grammars.ts';
export * from './markdown.ts';
export * from './paths.ts';
export * from './scopes.ts';
export * from './size.ts';
export * from './status.ts';
export * from './time.ts';
