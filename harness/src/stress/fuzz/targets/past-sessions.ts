// Fuzzes the sessions of outside agents, as replayed and as Gemini's files. What is corrupt must not cost the rest.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { listGeminiSessions, ReplayReader } from '@belay/acp/parsers';
import type { Mangler } from '../mangler.ts';
import type { Attempt, Target } from '../target.ts';

const WORKSPACE = '/app';
const LAST_PROMPT = 'The last message.';
const say = (sessionUpdate: string, text: string, messageId = 'one'): object => ({
  sessionUpdate,
  messageId,
  content: { type: 'text', text },
});
const call = (kind: string, fields: object): object => ({
  sessionUpdate: 'tool_call',
  toolCallId: kind,
  title: 'A call',
  kind,
  ...fields,
});
const UPDATES = [
  say('agent_thought_chunk', 'Hm.'),
  { sessionUpdate: 'agent_message_chunk', content: { type: 'resource', resource: { uri: 'file:///a', text: 'a' } } },
  call('execute', { rawInput: { command: ['sh', '-c', 'ls'], cwd: '/' }, status: 'completed', rawOutput: 'a' }),
  call('edit', { content: [{ type: 'diff', path: 'a', oldText: 'a\n', newText: 'b\n' }], locations: [{ path: 'b' }] }),
  call('read', { locations: [{ path: '/app/a', line: 1 }], status: 'failed' }),
  call('other', { name: 'find', content: [{ type: 'content', content: { type: 'text', text: 'Found.' } }] }),
  { sessionUpdate: 'tool_call_update', toolCallId: 'edit', status: 'completed', title: null },
];
const PROMPT_PIECES = ['<belay>', '</belay>', '<local-command-', '[Function Response: ', ']', '<', '>', '\n', 'a'];

const geminiFile = (sessionId: string, mutate = (record: object): object => record): string =>
  [
    { sessionId, kind: 'main' },
    { type: 'user', content: [{ text: '<session_context>' }, { text: 'Hello' }] },
  ]
    .map((record) => `${JSON.stringify(mutate(record))}\n`)
    .join('');

/** The updates pass through the protocol's library, which validates them, as they do in the engine. */
async function replay(updates: readonly object[]): Promise<ReplayReader> {
  const reader = new ReplayReader();
  const incoming = new TransformStream<acp.AnyMessage, acp.AnyMessage>();
  const writer = incoming.writable.getWriter();
  const connection = acp
    .client({ name: 'fuzz' })
    .onNotification('session/update', ({ params }) => reader.add(params.update))
    .connect({ readable: incoming.readable, writable: new WritableStream() });
  for (const update of updates) {
    await writer.write({ jsonrpc: '2.0', method: 'session/update', params: { sessionId: 'one', update } });
    await setImmediate();
  }
  connection.close();
  return reader;
}

async function tryReplay(mangler: Mangler): Promise<string> {
  const updates = [
    say('user_message_chunk', mangler.text('Go on. <belay>Added.</belay>', PROMPT_PIECES)),
    ...UPDATES.map((update) => (mangler.chance(0.4) ? mangler.json(update) : update)),
    say('user_message_chunk', LAST_PROMPT, 'two'),
  ];
  const reader = await replay(updates);
  const turns = reader.finish(WORKSPACE);
  assert.equal(turns.at(-1)?.prompt, LAST_PROMPT);
  for (const part of turns.flatMap(({ parts }) => parts)) {
    const texts = part.kind === 'call' ? [part.call.tool, part.call.subject, part.result.text] : [part.text];
    for (const text of texts) assert.equal(typeof text, 'string');
  }
  return reader.updates === updates.length ? 'replayed' : 'replayed in part';
}

export const target: Target = (scratch): Attempt => {
  const chats = join(scratch, '.gemini/tmp/app/chats');
  const place = { workspace: WORKSPACE, settings: () => ({ HOME: scratch }), environment: () => undefined };
  mkdirSync(chats, { recursive: true });
  writeFileSync(join(scratch, '.gemini/projects.json'), JSON.stringify({ projects: { [WORKSPACE]: 'app' } }));
  writeFileSync(join(chats, 'whole.jsonl'), geminiFile('whole'));
  mkdirSync(join(chats, 'unreadable.jsonl'));
  // The library logs each update that it rejects.
  console.error = (): void => {};

  return async (mangler): Promise<string> => {
    if (mangler.chance(0.7)) return tryReplay(mangler);
    const text = Buffer.from(geminiFile('odd', (record) => (mangler.chance(0.5) ? mangler.json(record) : record)));
    writeFileSync(join(chats, 'odd.jsonl'), mangler.chance(0.5) ? mangler.bytes(text) : text);
    const sessions = await listGeminiSessions(place);
    assert.equal(sessions.find(({ id }) => id === 'whole')?.title, 'Hello');
    return `${sessions.length} listed`;
  };
};
