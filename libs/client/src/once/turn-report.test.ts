// Tests the remarks that `--once` prints beside the reply.
import { expect, test } from 'vitest';
import { TurnReport } from './turn-report.ts';

test('a failure names its call, unless it stands right under it', () => {
  const lines: string[] = [];
  const report = new TurnReport({ remark: (line) => lines.push(line) });
  const call = (id: number, text: string) =>
    report.add({ id, at: 0, kind: 'call', tool: 'read', subject: { text } }, '');
  const fail = (call: number) =>
    report.add({ id: 10 + call, at: 0, kind: 'result', call, status: 'failed', output: { text: '' } }, '');
  call(1, 'a');
  fail(1);
  call(2, 'b');
  call(3, 'c');
  fail(2);
  fail(3);
  expect(lines).toEqual(['read: a', '  failed', 'read: b', 'read: c', '  failed (read: b)', '  failed (read: c)']);
});

test('a form says who asks and why, without control codes', () => {
  const lines: string[] = [];
  const report = new TurnReport({ remark: (line) => lines.push(line) });
  const title = 'The MCP server db asks: Drop\u0007 the table?';
  const fields = [{ name: 'table', title: 'Table', type: 'text' }];
  report.add(
    { id: 2, at: 0, kind: 'question', call: 1, form: 'fields', title, subject: { text: 'Table' }, fields },
    '',
  );
  expect(lines).toEqual(['The MCP server db asks: Drop the table?\nTable']);
});

test('a subject keeps its lines, and a question that needs a person gives its reason', () => {
  const lines: string[] = [];
  const report = new TurnReport({ remark: (line) => lines.push(line) });
  const subject = { text: 'Stop: a\u0007\n\nStop: b' };
  const question = { at: 0, kind: 'question', call: 1, form: 'permission', title: 'Run?', subject };
  report.add({ id: 1, at: 0, kind: 'call', tool: 'hooks', subject }, '');
  report.add({ ...question, id: 2, byHand: true, reason: 'It timed out.' }, '');
  report.add({ ...question, id: 3, relays: 1 }, '');
  const block = '\n  │ Stop: a\n  │\n  │ Stop: b';
  expect(lines).toEqual([`hooks:${block}`, '  Run?', '  It timed out.', `  Run?${block}`]);
});
