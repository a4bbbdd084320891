// Records a workspace before each turn that changes it, and restores it on request.
export { Checkpoints } from './checkpoints.ts';
export type { Scope } from './store/workspace-queue.ts';
export type { WorktreeInfo } from './worktree/worktrees.ts';
