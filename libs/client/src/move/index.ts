// Moves a conversation from one engine to another (M2).
export { checkMove, type MoveOptions, type MovePlan } from './check-move.ts';
export { finishMove } from './finish-move.ts';
export { connectForMove, type MoveEnd, reach } from './move-end.ts';
export type { MoveProgress } from './pass-messages.ts';
export { runMove } from './run-move.ts';
