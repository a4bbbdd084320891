// Formats results as the manual's Markdown tables.
import { RUNTIMES } from '../../machine.ts';
import type { Contest, Standing } from '../contest.ts';
import { median } from '../scenario.ts';
import { RUNTIME_NAMES } from './host.ts';
import { isContest, isFigure, type Result } from './result.ts';
import { figureOf, round, spread, times, verdict } from './words.ts';

/** Formats one scenario's results. There is one result for each runtime, or a single one for both. */
export function tablesOf(results: readonly Result[]): string {
  const rows = results.flatMap((result) => result.rows);
  const remarks = new Set(rows.filter((row) => typeof row === 'string'));
  return [...rows.filter(isContest).map(contestTable), ...figureTable(results), ...remarks].join('\n\n');
}

/** Returns the comparisons whose target is a ratio to a peer. */
export const headlines = (results: readonly Result[]): Contest[] =>
  results
    .filter(({ runtime }) => runtime !== 'deno')
    .flatMap(({ rows }) => rows.filter(isContest))
    .filter(({ rival }) => rival?.ratio !== undefined);

export const judged = ({ standings }: Contest): Standing[] => standings.filter(({ met }) => met !== undefined);

export function summaryOf(results: readonly Result[]): string {
  const span = (values: readonly number[], say: (value: number) => string): string =>
    [...new Set([Math.min(...values), Math.max(...values)].map(say))].join(' to ');
  const lines = headlines(results).map((contest) => {
    const { name, unit, rival, standings } = contest;
    const ours = judged(contest);
    const best = standings.find((each) => each.name === rival?.name)?.samples ?? [];
    const missed = ours.filter(({ met }) => !met);
    const who =
      missed.length < ours.length
        ? `: ${missed.map(({ name }) => name.replace('belay, ', '').replace(', ', ' on ')).join(', ')}`
        : '';
    return [
      name,
      `${round(median(best))} ${unit}, ${rival?.name}`,
      span(
        ours.map(({ samples }) => median(samples)),
        round,
      ),
      span(
        ours.map(({ ratio }) => Number(ratio)),
        times,
      ),
      `${rival?.ratio}x`,
      missed.length > 0 ? `**missed**${who}` : 'met',
    ];
  });
  const others = [...new Set(results.filter(missesAnother).map(({ scenario }) => `\`${scenario}\``))];
  const remark = others.length > 0 ? [`Other targets are missed in ${others.join(', ')}.`] : [];
  return [table(['measure', 'peer', 'belay', 'ratio', 'target', ''], lines), ...remark].join('\n\n');
}

function missesAnother({ rows }: Result): boolean {
  const absolute = rows.filter(isContest).filter(({ rival }) => !rival);
  const verdicts = [...absolute.flatMap(judged), ...rows.filter(isFigure).map(({ target }) => target)];
  return verdicts.some((each) => each?.met === false);
}

function contestTable({ name, unit, wanted, rival, standings }: Contest): string {
  const lines = standings.map((each) => [each.name, figureOf(each), each.name === rival?.name ? '1x' : verdict(each)]);
  return table([name, unit, wanted ? `target: ${wanted}` : 'ratio'], lines);
}

function figureTable(results: readonly Result[]): string[] {
  const columns = results
    .toSorted((a, b) => RUNTIMES.indexOf(a.runtime ?? 'node') - RUNTIMES.indexOf(b.runtime ?? 'node'))
    .map(({ runtime, rows }) => ({
      title: runtime ? RUNTIME_NAMES[runtime] : 'figure',
      figures: rows.filter(isFigure),
    }));
  const [first] = columns;
  if (!first?.figures.length) return [];
  const hasTargets = first.figures.some(({ target }) => target);
  const lines = first.figures.map(({ name, target }) => [
    name,
    ...columns.map(({ figures }) => {
      const figure = figures.find((each) => each.name === name);
      return figure ? `${spread(figure.samples)} ${figure.unit}${figure.target?.met === false ? ', MISSED' : ''}` : '';
    }),
    ...(hasTargets ? [target?.wanted ?? ''] : []),
  ]);
  return [table(['measure', ...columns.map(({ title }) => title), ...(hasTargets ? ['target'] : [])], lines)];
}

function table(head: readonly string[], lines: readonly (readonly string[])[]): string {
  const row = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.trim().replaceAll('|', '\\|')).join(' | ')} |`;
  return [head, head.map(() => '---'), ...lines].map(row).join('\n');
}
