// Records a workspace before each turn that changes it, and restores it on request.
export { Checkpoints } from './checkpoints.ts';
