// Moving a conversation and following it, for the commands that have no window.
export { findOwner, findSummary } from './find-owner.ts';
export { describeMoved, guideMove, type MoveDialogue } from './guided-move.ts';
export { listAddressesOf, rememberEngine } from './machine-directory.ts';
