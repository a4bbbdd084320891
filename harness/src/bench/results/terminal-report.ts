// Formats a scenario's result for the terminal.
import type { Comparison } from '../comparison.ts';
import type { Figure, Growth, Row } from '../scenario.ts';
import { formatEntry, formatGrowth, formatSamples, formatVerdict } from './format-numbers.ts';
import { isComparison, isGrowth, type Result } from './result.ts';

export function formatReport({ scenario, about, seconds, load, rows }: Result): string {
  return [`\n${scenario}: ${about} (${seconds} s, load ${load})`, ...rows.flatMap(formatRow)].join('\n');
}

/** Returns the full error of each contender that failed, including what its window was showing. */
export function failureDetails({ rows }: Result): string[] {
  const failed = rows.filter(isComparison).flatMap(({ standings }) => standings.filter(({ failure }) => failure));
  return [...new Set(failed.map(({ name, failure }) => `${name}: ${failure}`))];
}

function formatRow(row: Row): string[] {
  if (typeof row === 'string') return [`  ${row}`];
  if (isGrowth(row)) return formatCases(row);
  return isComparison(row) ? formatComparison(row) : [formatFigure(row)];
}

function formatFigure({ name, unit, samples, target }: Figure): string {
  return line(
    name,
    `${formatSamples(samples)} ${unit}`,
    samples.length,
    target ? `${formatVerdict(target)}: ${target.wanted}` : '',
  );
}

function formatComparison({ name, unit, wanted, rival, standings }: Comparison): string[] {
  return [
    `  ${name}, in ${unit}${wanted ? `. Target: ${wanted}` : ''}`,
    ...standings.map((each) =>
      line(
        `  ${each.name}`,
        formatEntry(each),
        each.samples.length,
        each.name === rival?.name ? '1x' : formatVerdict(each),
      ),
    ),
  ];
}

function formatCases({ name, cases }: Growth): string[] {
  return [
    `  ${name}, in ms`,
    ...cases.map((each) => {
      const remark = `ten times: ${formatSamples(each.tenfold)}, ${formatGrowth(each)}`;
      return line(`  ${each.name}`, formatSamples(each.usual), each.usual.length, remark);
    }),
  ];
}

const line = (name: string, figure: string, runs: number, remark: string): string =>
  `  ${name.padEnd(60)} ${figure.padEnd(26)} ${`n=${runs}`.padEnd(5)} ${remark}`.trimEnd();
