// Writes results into the manual, between its `<!-- bench NAME -->` markers, and leaves the rest of the text alone.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { drawChart } from './chart.ts';
import { describePeers } from './host.ts';
import type { Result } from './result.ts';
import { formatSummary, formatTables, headlineComparisons } from './tables.ts';

const TABLES_PAGE = 'internals/benchmarks.md';
const SUMMARY_PAGE = 'guide/performance.md';
const CHART = 'guide/performance.svg';
/** A load average above this is more than the benchmark causes by itself. */
const BUSY_LOAD = 10;
const SECTION = /<!-- bench (\S+) -->\n[\s\S]*?<!-- end -->/g;
/** The marker before which a section is added for a scenario that does not have one yet. */
const NEW_SECTION_MARKER = '<!-- bench: new scenarios go here -->';

/**
 * Updates the pages in the `docs` folder, and returns a message that says what was written. `scenarios` names every
 * scenario, in order. One that has no result keeps its current tables.
 */
export function publish(docs: string, scenarios: readonly string[], published: readonly Result[]): string {
  const resultsFor = (name: string): Result[] => published.filter(({ scenario }) => scenario === name);
  const results = scenarios.flatMap(resultsFor);
  const tables = new Map(results.map(({ scenario }) => [scenario, formatTables(resultsFor(scenario))]));
  let page = readFileSync(join(docs, TABLES_PAGE), 'utf8');
  for (const name of tables.keys()) {
    if (page.includes(`<!-- bench ${name} -->`)) continue;
    const section = `\`${name}\`: ${resultsFor(name)[0]?.about}.\n\n<!-- bench ${name} -->\n<!-- end -->`;
    page = page.replace(NEW_SECTION_MARKER, () => `${section}\n\n${NEW_SECTION_MARKER}`);
  }
  writeFileSync(join(docs, TABLES_PAGE), fillSections(page, tables));

  // The summary needs every scenario that compares with a peer, or a partial summary would look like a complete one.
  const compared = [...page.matchAll(SECTION)].filter(([text]) => text.includes('| 1x |')).map(([, name = '']) => name);
  const missing = compared.filter((name) => scenarios.includes(name) && !tables.has(name));
  if (missing.length > 0) {
    return `Wrote docs/${TABLES_PAGE}. The summary and its chart also need these scenarios: ${missing.join(' ')}.`;
  }
  const summary = new Map([
    ['summary', formatSummary(results)],
    ['host', formatHost(results)],
  ]);
  writeFileSync(join(docs, SUMMARY_PAGE), fillSections(readFileSync(join(docs, SUMMARY_PAGE), 'utf8'), summary));
  writeFileSync(join(docs, CHART), drawChart(headlineComparisons(results)));
  return `Wrote docs/${TABLES_PAGE}, docs/${SUMMARY_PAGE} and its chart.`;
}

function fillSections(page: string, sections: ReadonlyMap<string, string>): string {
  return page.replace(SECTION, (old, name: string) =>
    sections.has(name) ? `<!-- bench ${name} -->\n\n${sections.get(name)}\n\n<!-- end -->` : old,
  );
}

function formatHost(results: readonly Result[]): string {
  const hosts = [...new Set(results.map(({ host }) => host))].join('; and on ');
  const loads = results.map(({ load }) => load);
  const [least, most] = [Math.min(...loads), Math.max(...loads)];
  const load = `The load average, which counts the benchmark itself, was ${least} to ${most}.`;
  const busy = most > BUSY_LOAD ? '\n**The machine was busy with other work**, so times are high.' : '';
  return `Taken on ${hosts}.\n${load}${busy}\nThe peers are ${describePeers()}.`;
}
