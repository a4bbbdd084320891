// Writes results into the manual, between its `<!-- bench NAME -->` markers, and leaves the rest of the text alone.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../cache.ts';
import { chartOf } from './chart.ts';
import { describePeers } from './host.ts';
import { kept, type Result } from './result.ts';
import { headlines, summaryOf, tablesOf } from './tables.ts';

const PAGE = join(ROOT, 'docs', 'performance.md');
const CHART = join(ROOT, 'docs', 'performance.svg');
/** A load average above this is more than the benchmark causes by itself. */
const BUSY_LOAD = 10;
const SECTION = /<!-- bench (\S+) -->\n[\s\S]*?<!-- end -->/g;
/** The marker before which a section is added for a scenario that does not have one yet. */
const NEWCOMERS = '<!-- bench: new scenarios go here -->';

/** `order` names every scenario. Those with no published result keep what the page has. Returns what it did. */
export function publish(order: readonly string[]): string {
  const all = kept('published');
  const of = (name: string): Result[] => all.filter(({ scenario }) => scenario === name);
  const results = order.flatMap(of);
  const sections = new Map(results.map(({ scenario }) => [scenario, tablesOf(of(scenario))]));
  let page = readFileSync(PAGE, 'utf8');
  for (const name of sections.keys()) {
    if (page.includes(`<!-- bench ${name} -->`)) continue;
    const section = `\`${name}\`: ${of(name)[0]?.about}.\n\n<!-- bench ${name} -->\n<!-- end -->`;
    page = page.replace(NEWCOMERS, () => `${section}\n\n${NEWCOMERS}`);
  }

  // A summary of some scenarios would pass for one of all.
  const compared = [...page.matchAll(SECTION)].filter(([text]) => text.includes('| 1x |')).map(([, name = '']) => name);
  const lacking = compared.filter((name) => order.includes(name) && !sections.has(name));
  if (lacking.length === 0) {
    sections.set('summary', summaryOf(results)).set('host', hostOf(results));
    writeFileSync(CHART, chartOf(headlines(results)));
  }
  const fill = (old: string, name: string): string =>
    sections.has(name) ? `<!-- bench ${name} -->\n\n${sections.get(name)}\n\n<!-- end -->` : old;
  writeFileSync(PAGE, page.replace(SECTION, fill));
  return lacking.length === 0
    ? 'Wrote docs/performance.md and its chart.'
    : `Wrote docs/performance.md, but not its summary or chart, which also need: ${lacking.join(' ')}.`;
}

function hostOf(results: readonly Result[]): string {
  const hosts = [...new Set(results.map(({ host }) => host))].join('; and on ');
  const loads = results.map(({ load }) => load);
  const [least, most] = [Math.min(...loads), Math.max(...loads)];
  const load = `The load average, which counts the benchmark itself, was ${least} to ${most}.`;
  const busy = most > BUSY_LOAD ? '\n**The machine was busy with other work**, so times are high.' : '';
  return `Taken on ${hosts}.\n${load}${busy}\nThe peers are ${describePeers()}.`;
}
