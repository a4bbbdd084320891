// Publishes made-up results into a copy of the real manual.
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../cache.ts';
import { compareEntries } from '../comparison.ts';
import { publish } from './publish.ts';

const LAUNCH = { name: 'Launch', unit: 'ms', goal: { ratio: 0.5, appliesTo: (name) => name.includes('relay') } };
const ENTRIES = [
  { name: 'belay, relay, Node', ours: true, samples: [40] },
  { name: 'belay, ssh, Node', ours: true, samples: [120] },
  { name: 'Peer', ours: false, samples: [100] },
];
const RESULT = {
  scenario: 'far',
  about: 'a made-up scenario',
  host: 'a made-up host',
  load: 1,
  rows: [compareEntries(LAUNCH, new Map([[LAUNCH, ENTRIES]]))],
};

function copyManual() {
  const docs = mkdtempSync(join(tmpdir(), 'belay-docs-'));
  onTestFinished(() => rmSync(docs, { recursive: true }));
  cpSync(join(ROOT, 'docs'), docs, { recursive: true });
  return { docs, read: (path) => readFileSync(join(docs, path), 'utf8') };
}

test('the summary and the chart include an entry that is exempt from the target', () => {
  const { docs, read } = copyManual();
  publish(docs, ['far'], [RESULT]);
  expect(read('internals/benchmarks.md')).toContain('| belay, ssh, Node | 120 | 1.20x |');
  expect(read('guide/performance.md')).toContain(
    '| Launch | 100 ms, Peer | 40 to 120 | 0.40x to 1.20x | 0.5x | met, but no target applies to ssh on Node |',
  );
  expect(read('guide/performance.md')).toContain('Taken on a made-up host.');
  expect(read('guide/performance.svg')).toContain('0.40x to 1.20x');
});

test('a case that is timed at two sizes has one row, with its growth', () => {
  const { docs, read } = copyManual();
  const rows = [{ name: '10 files', cases: [{ name: 'undo', usual: [10, 20, 30], tenfold: [50] }] }];
  publish(docs, ['new'], [{ ...RESULT, scenario: 'new', runtime: 'node', rows }]);
  expect(read('internals/benchmarks.md')).toContain('| undo | 20 (10-30) | 50 | 2.50x |');
});

test('a new scenario gets a section, and the summary is kept until every comparison has a result', () => {
  const { docs, read } = copyManual();
  const [tables, summary] = [read('internals/benchmarks.md'), read('guide/performance.md')];
  expect(publish(docs, ['open', 'new'], [{ ...RESULT, scenario: 'new' }])).toContain('these scenarios: open.');
  const section = /`new`: a made-up scenario\.\n\n<!-- bench new -->\n\n\| Launch .*?<!-- end -->\n\n/s;
  expect(read('internals/benchmarks.md')).toMatch(section);
  expect(read('internals/benchmarks.md').replace(section, '')).toBe(tables);
  expect(read('guide/performance.md')).toBe(summary);
});
