// Formats results as the manual's Markdown tables.
import { RUNTIMES } from '../../machine.ts';
import type { ComparedEntry, Comparison } from '../comparison.ts';
import { median } from '../statistics.ts';
import {
  formatEntry,
  formatGrowth,
  formatNumber,
  formatRange,
  formatRatio,
  formatSamples,
  formatVerdict,
} from './format-numbers.ts';
import { RUNTIME_NAMES } from './host.ts';
import { isComparison, isFigure, isGrowth, type Result } from './result.ts';

/** Formats one scenario's results. There is one result for each runtime, or a single one for both. */
export function formatTables(results: readonly Result[]): string {
  const rows = results.flatMap((result) => result.rows);
  const remarks = new Set(rows.filter((row) => typeof row === 'string'));
  const comparisons = rows.filter(isComparison).map(comparisonTable);
  return [...comparisons, ...results.flatMap(growthTables), ...figureTable(results), ...remarks].join('\n\n');
}

/** Returns the comparisons whose target is a ratio to a peer. */
export const headlineComparisons = (results: readonly Result[]): Comparison[] =>
  results
    .filter(({ runtime }) => runtime !== 'deno')
    .flatMap(({ rows }) => rows.filter(isComparison))
    .filter(({ rival }) => rival?.ratio !== undefined);

/** Returns all of belay's entries that have a ratio, including those that are exempt from the target. */
export const ratedEntries = ({ standings }: Comparison): ComparedEntry[] =>
  standings.filter(({ ratio }) => ratio !== undefined);

/** Formats one row for each headline comparison, with the range from belay's best entry to its worst. */
export function formatSummary(results: readonly Result[]): string {
  const lines = headlineComparisons(results).map((comparison) => {
    const { name, unit, rival, standings } = comparison;
    const entries = ratedEntries(comparison);
    const best = standings.find((each) => each.name === rival?.name)?.samples ?? [];
    const medians = entries.map(({ samples }) => median(samples));
    const ratios = entries.map(({ ratio }) => Number(ratio));
    return [
      name,
      `${formatNumber(median(best))} ${unit}, ${rival?.name}`,
      formatRange(medians, formatNumber),
      formatRange(ratios, formatRatio),
      `${rival?.ratio}x`,
      summariseVerdicts(entries),
    ];
  });
  const others = [...new Set(results.filter(missesOtherTarget).map(({ scenario }) => `\`${scenario}\``))];
  const remark = others.length > 0 ? [`Other targets are missed in ${others.join(', ')}.`] : [];
  return [table(['measure', 'peer', 'belay', 'ratio', 'target', 'result'], lines), ...remark].join('\n\n');
}

function summariseVerdicts(entries: readonly ComparedEntry[]): string {
  const missed = entries.filter(({ met }) => met === false);
  const exempt = entries.filter(({ met }) => met === undefined);
  const list = (some: readonly ComparedEntry[]): string =>
    some.map(({ name }) => name.replace('belay, ', '').replace(', ', ' on ')).join(', ');
  if (missed.length === entries.length) return '**missed**';
  const verdict = missed.length > 0 ? `**missed**: ${list(missed)}` : 'met';
  return exempt.length > 0 ? `${verdict}, but no target applies to ${list(exempt)}` : verdict;
}

function missesOtherTarget({ rows }: Result): boolean {
  const absolute = rows.filter(isComparison).filter(({ rival }) => !rival);
  const verdicts = [
    ...absolute.flatMap(({ standings }) => standings),
    ...rows.filter(isFigure).map(({ target }) => target),
  ];
  return verdicts.some((each) => each?.met === false);
}

function comparisonTable({ name, unit, wanted, rival, standings }: Comparison): string {
  const lines = standings.map((each) => [
    each.name,
    formatEntry(each),
    each.name === rival?.name ? '1x' : formatVerdict(each),
  ]);
  return table([name, unit, wanted ? `target: ${wanted}` : 'ratio'], lines);
}

function growthTables({ runtime = 'node', rows }: Result): string[] {
  return rows.filter(isGrowth).map(({ name, cases }) =>
    table(
      [name, `${RUNTIME_NAMES[runtime]}, ms`, 'at ten times the size', 'growth'],
      cases.map((each) => [each.name, formatSamples(each.usual), formatSamples(each.tenfold), formatGrowth(each)]),
    ),
  );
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
      return figure
        ? `${formatSamples(figure.samples)} ${figure.unit}${figure.target?.met === false ? ', MISSED' : ''}`
        : '';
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
