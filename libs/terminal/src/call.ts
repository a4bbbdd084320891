// A tool call: folded to a line or a few, or unfolded in full.
import {
  type CallBlock,
  linesOf,
  outcomeOf,
  outputLine,
  QUIET_TOOLS,
  sanitizeLine,
  UNKNOWN_OUTCOME,
} from '@belay/client';
import { diffLine } from './diff.ts';
import { asPath, withPaths } from './paths.ts';
import { BLANK, dim, type Row, type Span, type Style, span, widthOf } from './row.ts';
import { fit, hang, prose, wrapExactly } from './wrap.ts';

const OUTPUT_ROWS = 4;
const RUNNING_ROWS = 100;
const DIFF_ROWS = 14;
/** An excerpt has no row to spare for where the change begins. */
const FIRST_HEADER = /^@@.*\n/;
const GUTTER: Row = [dim('  │ ')];
const GUTTER_WIDTH = 4;

/** Each mark differs in shape too, for a terminal without colour. */
const STATUSES: Record<CallBlock['status'], { mark: string; style: Style }> = {
  waiting: { mark: '○', style: 'dim' },
  running: { mark: '●', style: 'cyan' },
  ok: { mark: '✓', style: 'green' },
  failed: { mark: '✗', style: 'red' },
  denied: { mark: '✗', style: 'dim' },
  stopped: { mark: '■', style: 'dim' },
  unknown: { mark: '?', style: 'yellow' },
};

export function drawCall(call: CallBlock, width: number): Row[] {
  const name = drawName(call);
  const line = [span(sanitizeLine(call.subject.text.slice(0, 4 * width)))];
  const subject = withPaths(call.tool === 'bash' ? line : asPath(line, call.subject.text));
  const outcome = outcomeOf(call);
  const beside = outcome ? [dim(` · ${outcome}`)] : [];
  // The subject gives way to the outcome, unless that would leave too little of it.
  const room = width - widthOf(name) - widthOf(beside);
  const rows =
    room >= Math.min(widthOf(subject), width / 2)
      ? [[...name, ...fit(subject, room), ...beside]]
      : [fit([...name, ...subject], width), ...(outcome ? [fit([dim(`  ${outcome}`)], width)] : [])];
  if (call.status === 'unknown') rows.push(...prose(UNKNOWN_OUTCOME, width, [span('  ')]));
  if (call.unfolded) return [...rows, ...drawOwnOutput(call, width)];
  return [...rows, ...hang(drawExcerpt(call), GUTTER, GUTTER).map((row) => fit(row, width))];
}

export function drawUnfoldedCall(call: CallBlock, width: number): Row[] {
  const outcome = call.status === 'unknown' ? UNKNOWN_OUTCOME : outcomeOf(call);
  const section = (lines: Span[]): Row[] => {
    const rows = lines.flatMap((line) => inGutter([line], width));
    return rows.length > 0 ? [BLANK, ...rows] : [];
  };
  return [
    ...prose(call.subject.text, width, drawName(call)),
    ...(outcome ? prose(outcome, width, [span('  ')], 'dim') : []),
    ...section(linesOf(call.diff?.text ?? '').map(diffLine)),
    ...section(linesOf(call.output.text).map((line) => span(outputLine(line)))),
  ];
}

const inGutter = (line: Row, width: number): Row[] =>
  hang(wrapExactly(line, width - GUTTER_WIDTH), GUTTER, [dim('  ↪ ')]);

function drawOwnOutput({ settled, status, output }: CallBlock, width: number): Row[] {
  if (status === 'denied') return [];
  const lines = linesOf(output.text.trimEnd()).slice(settled ? 0 : -RUNNING_ROWS);
  const rows = lines.flatMap((line) => inGutter(withPaths([span(outputLine(line))]), width));
  return output.whole ? [...rows, [...GUTTER, ...folded(0, false)]] : rows;
}

function drawName({ status, tool }: CallBlock): Row {
  const { mark, style } = STATUSES[status];
  return [span(`${mark} `, style), span(sanitizeLine(tool), 'bold'), span(' ')];
}

function drawExcerpt({ status, tool, diff, output }: CallBlock): Row[] {
  if (status === 'waiting' || status === 'denied') return [];
  if (diff && status !== 'failed') {
    const lines = linesOf(diff.text.replace(FIRST_HEADER, ''));
    const rows = lines.slice(0, DIFF_ROWS).map((line): Row => [diffLine(line)]);
    return lines.length > DIFF_ROWS || diff.whole ? [...rows, folded(lines.length - DIFF_ROWS, !diff.whole)] : rows;
  }
  if (status === 'ok' && QUIET_TOOLS.includes(tool)) return [];
  const lines = linesOf(output.text.trimEnd());
  const rows = lines.slice(-OUTPUT_ROWS).map((line) => withPaths([dim(outputLine(line))]));
  const more = status !== 'running' && (lines.length > OUTPUT_ROWS || output.whole);
  return more ? [folded(lines.length - OUTPUT_ROWS, !output.whole), ...rows] : rows;
}

/** Stands for what was left out. A preview cannot tell how many lines that is. */
export function folded(lines: number, counted: boolean): Row {
  return [dim(`… ${counted ? `${lines} more ${lines === 1 ? 'line' : 'lines'}` : 'more'} · ctrl-o`)];
}
