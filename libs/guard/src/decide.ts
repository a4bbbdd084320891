// Combines the policies, the own-files check and the default rules into a verdict. Deny beats ask, and ask beats allow.

import { type Access, type Action, withGitBatch } from '@belay/workspace';
import { analyzeCall } from './analysis/analyze-call.ts';
import { touchesOwnFiles } from './analysis/own-files.ts';
import { matchesAnyName } from './analysis/wildcards.ts';
import { formatAccessTitle, listMissingAccess, offerAlways } from './default-rules/access.ts';
import { applyDefaultRules, formatSubject, isContained } from './default-rules/default-rules.ts';
import type { GuardedCall, Question, Ruling, Timeout } from './guarded-call.ts';
import { mergeRulings } from './merge-rulings.ts';
import { denyByInvalidPolicy, denyByRule, formatRule, TOO_LARGE } from './messages.ts';
import type { Policy } from './policy/policy.ts';

const IN_PLAN_MODE: Ruling = {
  decision: 'deny',
  rule: 'mode.plan',
  sentence: 'Denied, because nothing is written in plan mode. Finish looking, and propose a plan.',
};
const OWN_FILES_RULE = 'guard.own_files';

/** A running job can change where a link leads at any moment, so the file that will be opened is judged as well. */
export function decideCall(call: GuardedCall, policies: readonly Policy[], now: number): Ruling {
  const { action } = call;
  if (action.kind === 'files') {
    const paths = action.files.map(({ path }) => path);
    const roots = withGitBatch(call.roots, paths);
    const rulings = action.files.map((file) => decideCall({ ...call, roots, action: file }, policies, now));
    return mergeRulings(rulings, formatSubject(action));
  }
  const ruling = decideAction(call, policies, now);
  if (ruling.decision === 'deny' || !('real' in action) || !action.real) return ruling;
  const opened = decideAction({ ...call, action: { ...action, path: action.real } }, policies, now);
  return opened.decision === 'deny' || (ruling.decision === 'allow' && opened.decision === 'ask') ? opened : ruling;
}

function decideAction(call: GuardedCall, policies: readonly Policy[], now: number): Ruling {
  const [error] = policies.flatMap(({ errors }) => errors);
  if (error) return denyByInvalidPolicy(error);
  const analysis = analyzeCall(call);
  if (analysis.tooLarge) return TOO_LARGE;
  const findings = policies.flatMap((policy) => {
    const finding = policy.check(call, analysis);
    return finding ? { ...finding, policy } : [];
  });
  const denied = findings.find(({ decision }) => decision === 'deny');
  if (denied && !call.ask?.aboutTurn) return denyByRule(denied.policy, denied.rule, denied.cause);
  if (call.own) return allowByRule('person.own');

  const asked = findings.filter(({ decision }) => decision === 'ask');
  const question = (rule: string, title: string, mayAllow: boolean): Question => ({
    decision: 'ask',
    rule,
    title,
    sentence: `${rule} asks "${title}"`,
    subject: formatSubject(call.action),
    timeout: pickTimeout(policies, now, mayAllow),
  });
  if (call.ask) return { ...question('person.confirm', call.ask.title, false), ...call.ask, byHand: true };
  const { action, conversation } = call;
  if (conversation?.mode === 'plan' && mayChangeFiles(action)) return IN_PLAN_MODE;
  const missing =
    conversation?.mode === 'full' ? [] : listMissingAccess(listAccess(action), conversation?.grants ?? [], policies);
  const isOwn = touchesOwnFiles(call, analysis, policies);
  if (missing.length > 0) {
    const reason = 'reason' in action ? action.reason : undefined;
    const always = isOwn || asked[0] ? undefined : offerAlways(missing, call.roots);
    const warning = isOwn ? " That reaches belay's own policy, receipts or keys." : '';
    const title = formatAccessTitle(missing, action.kind === 'fetch') + warning;
    return {
      ...question(isOwn ? OWN_FILES_RULE : 'sandbox.access', title, false),
      reason,
      always,
      byHand: isOwn || undefined,
    };
  }
  if (isOwn) {
    return { ...question(OWN_FILES_RULE, "Access belay's own policy, receipts or keys?", false), byHand: true };
  }
  // Without a sandbox, only a person lets a command run (X4).
  const isUncontained = action.kind === 'run' && !!action.sandbox && !isContained(action);
  if (asked[0]) {
    const { policy, rule, cause } = asked[0];
    const mayAllow = !isUncontained && asked.every((each) => each.policy.scope === 'machine');
    const sentence = `${formatRule(policy, rule)} asks first: ${cause}.`;
    return { ...question(rule, `Allow this call? (${rule})`, mayAllow), sentence };
  }
  const verdict = decideByDefault(call, !isUncontained && skipsConfirmation(call, policies));
  if (verdict.decision === 'ask')
    return {
      ...question(verdict.rule, verdict.title, action.kind !== 'start' && !isUncontained),
      always: verdict.always,
    };
  return allowByRule(verdict.rule ?? findings[0]?.rule ?? `default.${action.kind}`);
}

export const listAccess = (action: Action): readonly Access[] => ('access' in action && action.access) || [];

function mayChangeFiles(action: Action): boolean {
  const writes = listAccess(action).some(({ kind }) => ['write', 'git', 'outside', 'unrecorded'].includes(kind));
  return writes || action.kind === 'write' || (action.kind === 'run' && action.sandbox === 'workspace');
}

const allowByRule = (rule: string): Ruling => ({ decision: 'allow', rule, sentence: `Allowed by ${rule}.` });

type DefaultResult =
  { readonly decision: 'allow'; readonly rule?: string } | Pick<Question, 'decision' | 'rule' | 'title' | 'always'>;

function skipsConfirmation({ action, tool, conversation }: GuardedCall, policies: readonly Policy[]): boolean {
  const human = policies.find(({ scope }) => scope === 'machine')?.rules.human_in_loop;
  const maySkip = action.kind !== 'start' && conversation?.mode !== 'ask';
  return maySkip && !!human?.enabled && matchesAnyName(human.skip_confirmation, [tool]);
}

function decideByDefault(call: GuardedCall, isSkipped: boolean): DefaultResult {
  const { action, conversation } = call;
  const leaves = listAccess(action).some(({ kind }) => kind === 'outside');
  if (leaves || action.kind === 'access') return { decision: 'allow', rule: 'sandbox.access' };
  if (!conversation) return { decision: 'allow' };
  const usual = applyDefaultRules(call, []);
  if (usual.decision === 'allow')
    return { decision: 'allow', rule: isContained(action) ? 'sandbox.contained' : undefined };
  if (conversation.mode === 'full') return { decision: 'allow', rule: 'mode.full' };
  // Nothing shows that these calls only read, so an earlier "always" does not cover them.
  if (conversation.mode === 'plan' && (action.kind === 'run' || action.kind === 'external')) {
    return {
      decision: 'ask',
      rule: 'mode.plan',
      title: `${usual.title} In plan mode, allow it only if it writes nothing.`,
    };
  }
  if (isSkipped) return { decision: 'allow', rule: 'rules.human_in_loop.skip_confirmation' };
  // A command that broke the sandbox must not get the next one out of it on a remembered answer.
  if (action.kind === 'run' && action.sandbox === 'failed')
    return { decision: 'ask', rule: 'default.run', title: usual.title };
  const verdict = applyDefaultRules(call, conversation.grants);
  return { ...verdict, rule: verdict.decision === 'allow' ? 'default.always' : `default.${action.kind}` };
}

/**
 * The earliest timeout that denies takes priority. Only the machine's policy can allow a call on timeout, and only if
 * `mayAllow` is true.
 */
export function pickTimeout(policies: readonly Policy[], now: number, mayAllow: boolean): Timeout | undefined {
  const timeouts = policies.flatMap(({ scope, rules: { human_in_loop: human } }): Timeout[] => {
    if (!human?.enabled || human.timeout_seconds === undefined) return [];
    const choice = mayAllow && scope === 'machine' ? human.on_timeout : 'deny';
    return [{ at: now + human.timeout_seconds * 1000, choice }];
  });
  const denials = timeouts.filter(({ choice }) => choice === 'deny').sort((a, b) => a.at - b.at);
  return denials[0] ?? timeouts[0];
}
