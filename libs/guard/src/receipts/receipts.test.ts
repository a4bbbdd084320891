// The chain of receipts: tampering is detected, and concurrent processes keep the chain valid.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { TestGuard } from '../testing.ts';
import { type CheckedLine, type Replay, replayExport, replayLog } from './audit.ts';
import { formatAuditTotals } from './format.ts';
import { machineSigner } from './signer.ts';

async function five(): Promise<TestGuard> {
  const fixture = new TestGuard({ tool_access: { block: ['no'] } });
  for (const tool of ['a', 'no', 'é  b', 'a', 'no']) {
    fixture.now += 1000;
    await fixture.external(tool, { password: 'hunter2' });
  }
  return fixture;
}

async function read({ audit, checked }: Replay) {
  const all: CheckedLine[] = [];
  for await (const each of checked) all.push(each);
  const faults = all.flatMap(({ fault }) => fault ?? []).join('\n');
  return { all, faults, lines: all.map(({ line }) => line), summary: formatAuditTotals(audit.totals) };
}

const sql = (statement: string) => (fixture: TestGuard) => {
  const db = new DatabaseSync(fixture.home.guardStore);
  db.exec(statement);
  db.close();
};
const cut = sql('DELETE FROM receipts WHERE seq > 3');
const afterCut = (then) => (fixture: TestGuard) => [cut(fixture), then(fixture.home.receiptHead)];

test('an intact log verifies, whole or from a time, and holds no argument', async () => {
  const fixture = await five();
  const { summary, lines } = await read(replayLog(fixture.guard.log));
  expect(summary).toBe('verified 5/5 · invalid 0 · allow 3 · deny 2');
  expect(lines.join()).not.toContain('hunter2');
  expect((await read(replayLog(fixture.guard.log, fixture.now - 1000))).summary).toMatch(/^verified 2\/2/);
});

test.each([
  [
    'an edit',
    sql(`UPDATE receipts SET line = replace(line, '"deny"', '"allow"') WHERE seq = 2`),
    /^it was edited[^\n]*$/,
  ],
  ['a removal', sql('DELETE FROM receipts WHERE seq = 2'), /^receipt 2 was removed[^\n]*$/],
  ['the first removed', sql('DELETE FROM receipts WHERE seq = 1'), /receipt 1 was removed/],
  [
    'a swap',
    sql(`UPDATE receipts SET seq = 0 WHERE seq = 2;
      UPDATE receipts SET seq = 2 WHERE seq = 3;
      UPDATE receipts SET seq = 3 WHERE seq = 0`),
    /out of order/,
  ],
  ['a cut tail', cut, /receipts 4 to 5 were/],
  ['an emptied log', sql('DELETE FROM receipts'), /receipts 1 to 5 were/],
  ['a cut with the head removed', afterCut(rmSync), /head (is|was) missing/],
  [
    'a cut with the head edited',
    afterCut((path) => writeFileSync(path, readFileSync(path, 'utf8').replace(':5', ':3'))),
    /head (is|was) missing/,
  ],
])('%s is found, and later receipts do not cover it', async (_, tamper, fault) => {
  const fixture = await five();
  tamper(fixture);
  expect((await read(replayLog(fixture.guard.log))).faults).toMatch(fault);
  await fixture.external('a');
  expect((await read(replayLog(fixture.guard.log))).faults).toMatch(fault);
});

test('an edit cannot move a receipt out of the span that is checked', async () => {
  const fixture = await five();
  sql(`UPDATE receipts SET line = replace(line, '"ended":18', '"ended":17') WHERE seq = 5`)(fixture);
  expect((await read(replayLog(fixture.guard.log, fixture.now - 1500))).faults).toMatch(/edited/);
});

test("an export verifies with this machine's key only, and not with any line changed or gone", async () => {
  const fixture = await five();
  const replay = replayLog(fixture.guard.log, fixture.now - 2500);
  const lines = [...(await read(replay)).lines, replay.audit.signExportHead()];
  const faultsIn = async (some: string[], home = fixture.home) =>
    (await read(replayExport(machineSigner(home.root), ReadableStream.from(some)))).faults;
  expect(await faultsIn([...lines.map((line) => `${line}\r`), ''])).toBe('');
  expect(await faultsIn(lines, new TestGuard().home)).toMatch(/not signed with this machine's key/);
  for (const [at, line] of lines.entries()) {
    expect(await faultsIn(lines.toSpliced(at, 1))).not.toBe('');
    expect(await faultsIn(lines.with(at, line.replace('"seq"', '"seq" ')))).not.toBe('');
  }
});

test('writers that race and are killed leave a valid chain, a receipt for each call and a budget kept', async () => {
  const fixture = new TestGuard({ velocity: { max_invocations_per_window: 40 } });
  const writer = `
    import { writeSync } from 'node:fs';
    import { openGuard, rootsOf } from '@belay/guard';
    import { Home } from '@belay/home';
    const home = new Home(process.env);
    const [guard, roots] = [openGuard(home), rootsOf(home, process.env.WORKSPACE)];
    for (let count = 0; ; count++) {
      const id = process.pid + '-' + count;
      await guard.before({ id, source: 'mcp', tool: 'a', args: {}, action: { kind: 'none' }, roots });
      writeSync(1, id + '\\n');
      if (count > 0) guard.after(id, 'ok');
      await new Promise((resolve) => setTimeout(resolve));
    }`;
  const env = { BELAY_HOME: fixture.home.root, WORKSPACE: fixture.roots.workspace };
  const said = await Promise.all(
    [20, 30, 40].map(async (enough) => {
      const child = spawn(process.execPath, ['--input-type=module', '-e', writer], { env, cwd: import.meta.dirname });
      onTestFinished(() => void child.kill('SIGKILL'));
      let text = '';
      child.stdout.on('data', (chunk) => {
        text += chunk;
        if (text.split('\n').length > enough) child.kill('SIGKILL');
      });
      await once(child, 'close');
      return text.trim().split('\n');
    }),
  );
  fixture.guard.abandonOrphanedCalls();
  const { all, faults, summary } = await read(replayLog(fixture.guard.log));
  const calls = all.map(({ receipt }) => receipt?.call);
  expect([faults, new Set(calls).size, fixture.guard.unfinished()]).toEqual(['', calls.length, []]);
  expect(calls).toEqual(expect.arrayContaining(said.flat()));
  expect(summary).toContain('allow 40 ');
  expect(all.map(({ receipt }) => receipt?.outcome)).toContain('unknown');
});
