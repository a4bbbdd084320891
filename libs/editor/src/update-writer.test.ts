import { expect, test } from 'vitest';
import { UpdateWriter } from './update-writer.ts';

test.for([
  ['stopped', 'stopped', 'stopped'],
  ['stopped', undefined, 'stopped'],
  ['failed', 'exit 2', 'failed: exit 2'],
])('a %s call with the summary %s says why once', ([status, summary, text]) => {
  const updates = [];
  const writer = new UpdateWriter((update) => updates.push(update), { path: '/app', isLocal: true });
  writer.write({ type: 'call', call: 1, tool: 'bash', subject: 'make' });
  writer.write({ type: 'result', call: 1, status, summary, output: '' });
  expect(updates.at(-1)).toMatchObject({ status: 'failed', content: [{ content: { text } }] });
});
