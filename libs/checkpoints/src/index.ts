// Records a workspace before each turn that changes it, and brings it back.
export { Checkpoints, type CheckpointsOptions } from './checkpoints.ts';
