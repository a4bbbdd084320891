// Policies, budgets and signed receipts for every tool call. The YAML code has its own entry, `@belay/guard/policy`.
export { type Budget, dollars, SPEND_RULE } from './budgets.ts';
export type * from './call.ts';
export { Guard, policyDigest, sentenceFor, type Unfinished } from './guard.ts';
export { enabledRules, strayPolicies } from './lint.ts';
export { openGuard, placeOf } from './open.ts';
export { Policies } from './policies.ts';
export { describeRemark, type Policy, type Remark, workspacePolicy } from './policy/policy.ts';
export { type Replay, replayExport, replayLog } from './receipts/audit.ts';
export { headFile } from './receipts/head-file.ts';
export { Log } from './receipts/log.ts';
export { type Receipt, readReceipt } from './receipts/receipt.ts';
export { machineSigner } from './receipts/signer.ts';
export * from './receipts/trace.ts';
export { guardRefusals, unenforcedIn, warningsOf } from './sentences.ts';
export * from './status.ts';
export { GUARD_MIGRATIONS } from './tables.ts';
export * from './trial.ts';
