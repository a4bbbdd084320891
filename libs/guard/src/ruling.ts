// Combines the policies, the own-files check and the default rules into a verdict. Deny beats ask, and ask beats allow.
import type { Call, Question, Ruling, Timeout } from './call.ts';
import { judgeCall, subjectOf } from './judge.ts';
import { reachesOwnFiles } from './own-files.ts';
import type { Policy } from './policy/policy.ts';
import { brokenPolicy, denial, ruleIn, TOO_LARGE } from './sentences.ts';
import { sightOf } from './sight/analyze-call.ts';
import { isNamed } from './wildcards.ts';

const OWN_FILES = 'guard.own_files';

export function ruleOn(call: Call, policies: readonly Policy[], now: number): Ruling {
  const [error] = policies.flatMap(({ errors }) => errors);
  if (error) return brokenPolicy(error);
  const sight = sightOf(call);
  if (sight.tooLarge) return TOO_LARGE;
  const findings = policies.flatMap((policy) => {
    const finding = policy.judge(call, sight);
    return finding ? { ...finding, policy } : [];
  });
  const denied = findings.find(({ decision }) => decision === 'deny');
  if (denied && !call.ask?.aboutTurn) return denial(denied.policy, denied.rule, denied.cause);
  if (call.own) return allowed('person.own');

  const asked = findings.filter(({ decision }) => decision === 'ask');
  const question = (rule: string, title: string, lenient: boolean): Question => ({
    decision: 'ask',
    rule,
    title,
    sentence: `${rule} asks "${title}"`,
    subject: subjectOf(call.action),
    timeout: timeoutOf(policies, now, lenient),
  });
  if (call.ask) return { ...question('person.confirm', call.ask.title, false), ...call.ask, byHand: true };
  if (reachesOwnFiles(call, sight, policies)) {
    return { ...question(OWN_FILES, "Touch belay's own policy, receipts or keys?", false), byHand: true };
  }
  if (asked[0]) {
    const { policy, rule, cause } = asked[0];
    const lenient = asked.every((each) => each.policy.scope === 'machine');
    const sentence = `${ruleIn(policy, rule)} asks first: ${cause}.`;
    return { ...question(rule, `Allow this call? (${rule})`, lenient), sentence };
  }
  const ruling = byDefault(call, policies);
  if (ruling.decision === 'ask')
    return { ...question(ruling.rule, ruling.title, call.action.kind !== 'start'), always: ruling.always };
  return allowed(ruling.rule ?? findings[0]?.rule ?? `default.${call.action.kind}`);
}

const allowed = (rule: string): Ruling => ({ decision: 'allow', rule, sentence: `Allowed by ${rule}.` });

type Default =
  { readonly decision: 'allow'; readonly rule?: string } | Pick<Question, 'decision' | 'rule' | 'title' | 'always'>;

function byDefault(call: Call, policies: readonly Policy[]): Default {
  const { action, tool, conversation } = call;
  if (!conversation || judgeCall(call, []).decision === 'allow') return { decision: 'allow' };
  const human = policies.find(({ scope }) => scope === 'machine')?.rules.human_in_loop;
  if (action.kind !== 'start' && human?.enabled && isNamed(human.skip_confirmation, [tool])) {
    return { decision: 'allow', rule: 'rules.human_in_loop.skip_confirmation' };
  }
  const verdict = judgeCall(call, conversation.grants);
  return { ...verdict, rule: verdict.decision === 'allow' ? 'default.always' : `default.${action.kind}` };
}

/**
 * The earliest timeout that denies takes priority. Only the machine's policy can allow a call on timeout, and only if
 * `mayAllow` is true.
 */
function timeoutOf(policies: readonly Policy[], now: number, lenient: boolean): Timeout | undefined {
  const timeouts = policies.flatMap(({ scope, rules: { human_in_loop: human } }): Timeout[] => {
    if (!human?.enabled || human.timeout_seconds === undefined) return [];
    const choice = lenient && scope === 'machine' ? human.on_timeout : 'deny';
    return [{ at: now + human.timeout_seconds * 1000, choice }];
  });
  const denials = timeouts.filter(({ choice }) => choice === 'deny').sort((a, b) => a.at - b.at);
  return denials[0] ?? timeouts[0];
}
