// Formats receipts for display. Times are in UTC, so a log always gives the same text. Sanitize it before printing.
import type { AuditTotals, CheckedLine, DecisionCounts } from './audit.ts';
import type { DecidedCall } from './receipt.ts';

const SHORT_DIGEST = 8;

export function formatReceipt({ receipt, fault }: CheckedLine): string {
  if (!receipt) return `INVALID: ${fault}`;
  return `${formatRow(String(receipt.seq), receipt, receipt.outcome)}${fault ? `  INVALID: ${fault}` : ''}`;
}

export const formatUnfinishedCall = (call: DecidedCall): string =>
  formatRow('open', call, call.decision === 'ask' ? 'waiting' : 'running');

function formatRow(seq: string, call: DecidedCall, outcome: string): string {
  const { at, decision, tool, source, args, policy, rule, answer, sandbox, access } = call;
  const time = new Date(at).toJSON()?.replace(/\.\d+/, '');
  const digests = `args ${args.slice(0, SHORT_DIGEST)}  policy ${policy.slice(0, SHORT_DIGEST)}`;
  const who = answer ? `  ${answer.choice} ${answer.device ? `from ${answer.device.name}` : 'by time-out'}` : '';
  const what = `${decision.padEnd(5)}  ${outcome.padEnd(7)}  ${`${source}:${tool}`.padEnd(10)}`;
  const contained = `${sandbox ? `  sandbox ${sandbox}` : ''}${access ? `  access ${access.join(', ')}` : ''}`;
  // The model chooses the tool's name, and must not be able to add a line to the output with it.
  return `${seq.padStart(4)}  ${time}  ${what}  ${digests}  ${rule}${contained}${who}`.replace(/\s/g, ' ');
}

export const formatDecisionCounts = ({ allow, ask, deny }: DecisionCounts): string =>
  `allow ${allow} · deny ${deny}${ask > 0 ? ` · unanswered ${ask}` : ''}`;

export const formatAuditTotals = (tally: AuditTotals): string =>
  `verified ${tally.total - tally.invalid}/${tally.total} · invalid ${tally.invalid} · ${formatDecisionCounts(tally)}`;
