// Formats a scenario's result for the terminal.
import type { Contest } from '../contest.ts';
import type { Figure, Row } from '../scenario.ts';
import { isContest, type Result } from './result.ts';
import { figureOf, spread, verdict } from './words.ts';

export function report({ scenario, about, seconds, load, rows }: Result): string {
  return [`\n${scenario}: ${about} (${seconds} s, load ${load})`, ...rows.flatMap(linesOf)].join('\n');
}

/** Returns the full error of each contender that failed, including what its window was showing. */
export function evidence({ rows }: Result): string[] {
  const failed = rows.filter(isContest).flatMap(({ standings }) => standings.filter(({ failure }) => failure));
  return [...new Set(failed.map(({ name, failure }) => `${name}: ${failure}`))];
}

function linesOf(row: Row): string[] {
  if (typeof row === 'string') return [`  ${row}`];
  return isContest(row) ? contestLines(row) : [figureLine(row)];
}

function figureLine({ name, unit, samples, target }: Figure): string {
  return line(name, `${spread(samples)} ${unit}`, samples.length, target ? `${verdict(target)}: ${target.wanted}` : '');
}

function contestLines({ name, unit, wanted, rival, standings }: Contest): string[] {
  return [
    `  ${name}, in ${unit}${wanted ? `. Target: ${wanted}` : ''}`,
    ...standings.map((each) =>
      line(`  ${each.name}`, figureOf(each), each.samples.length, each.name === rival?.name ? '1x' : verdict(each)),
    ),
  ];
}

const line = (name: string, figure: string, runs: number, remark: string): string =>
  `  ${name.padEnd(60)} ${figure.padEnd(26)} ${`n=${runs}`.padEnd(5)} ${remark}`.trimEnd();
