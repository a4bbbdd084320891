// Policies, budgets and signed receipts for every tool call. The YAML code has its own entry, `@belay/guard/policy`.
export { type Budget, formatDollars, SPEND_RULE } from './budgets.ts';
export * from './dry-run.ts';
export { Guard, policyDigest, type UnfinishedCall } from './guard.ts';
export type * from './guarded-call.ts';
export { describeDenial, describeUnenforced, guardRefusals, warningsOf } from './messages.ts';
export { GUARD_MIGRATIONS } from './migrations.ts';
export { openGuard, rootsOf } from './open.ts';
export { findMisnamedPolicies, listEnabledRules } from './policy/lint.ts';
export { formatDiagnostic, type Policy, workspacePolicyPath } from './policy/policy.ts';
export { PolicyCache } from './policy/policy-cache.ts';
export { type Replay, replayExport, replayLog } from './receipts/audit.ts';
export * from './receipts/format.ts';
export { headFile } from './receipts/head-file.ts';
export { Log } from './receipts/log.ts';
export { type Receipt, readReceipt } from './receipts/receipt.ts';
export { machineSigner } from './receipts/signer.ts';
export * from './status.ts';
