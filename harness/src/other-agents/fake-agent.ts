// A fake agent built on the real Agent Client Protocol SDK. The first word of a message picks one of `BEHAVIOURS`.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';

/** One line of `heard.jsonl`, the log of received prompts. The log also serves as the agent's saved sessions. */
export interface ReceivedPrompt {
  readonly pid: number;
  readonly session: string;
  readonly text: string;
  readonly images: readonly string[];
}

const LOG = join(homedir(), 'heard.jsonl');
const OPTIONS = (['allow_always', 'allow_once', 'reject_once'] as const).map((kind) => {
  return { kind, optionId: kind, name: kind };
});
const chosen: Record<string, string> = { model: 'small', mode: 'careful' };
let client: acp.AgentContext;
let sessionId = '';

const hasFlagFile = (flag: string): boolean => existsSync(join(homedir(), flag));
const notify = (update: acp.SessionUpdate): Promise<void> => client.notify('session/update', { sessionId, update });
const say = (text: string): Promise<void> =>
  notify({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const update = (call: acp.ToolCallUpdate): Promise<void> => notify({ sessionUpdate: 'tool_call_update', ...call });
const forever = (): Promise<void> => sleep(600_000);

async function ask(toolCall: acp.ToolCallUpdate): Promise<string> {
  const request: acp.RequestPermissionRequest = { sessionId, toolCall, options: OPTIONS };
  const { outcome } = await client.request('session/request_permission', request);
  return outcome.outcome === 'selected' ? outcome.optionId : outcome.outcome;
}

async function run(command: string, output: string): Promise<acp.ToolCallUpdate> {
  const call = { toolCallId: command, title: 'Terminal', kind: 'execute', rawInput: { command } } as const;
  await notify({ sessionUpdate: 'tool_call', ...call, status: 'in_progress' });
  await update({ toolCallId: command, _meta: { terminal_output: { data: output } } });
  return call;
}

const BEHAVIOURS: Readonly<Record<string, (words: string[]) => Promise<unknown>>> = {
  async everything(): Promise<void> {
    await notify({ sessionUpdate: 'agent_thought_chunk', content: { type: 'text', text: 'Pondering.' } });
    await notify({ sessionUpdate: 'plan', entries: [{ content: 'Tie in', priority: 'high', status: 'in_progress' }] });
    const { toolCallId } = await run('make', `built with ${process.env.OPENAI_API_KEY}\n`);
    await update({ toolCallId, status: 'completed', _meta: { terminal_exit: { exit_code: 2 } } });
    await notify({ sessionUpdate: 'session_info_update', title: 'A fine title' });
    await say('All ');
    await notify({ sessionUpdate: 'usage_update', used: 500, size: 1000, cost: { amount: 0.25, currency: 'USD' } });
    await say('done.');
  },
  async edit(paths): Promise<void> {
    const content = paths.map((path) => ({ type: 'diff', path, oldText: 'one\n', newText: 'two\n' }) as const);
    const answer = await ask({ toolCallId: 'edit', title: 'Edit', kind: 'edit', content });
    await update({ toolCallId: 'edit', status: answer === 'allow_once' ? 'completed' : 'failed' });
    await say(`Heard ${answer}.`);
  },
  /** Changes one file without asking, and then asks before it changes a file that git ignores. */
  async rotate(): Promise<void> {
    writeFileSync('unasked', 'agent\n');
    const content = [{ type: 'diff', path: 'local.yml', oldText: 'PRIVATE\n', newText: 'ROTATED\n' } as const];
    const answer = await ask({ toolCallId: 'rotate', title: 'Edit', kind: 'edit', content });
    writeFileSync('local.yml', 'ROTATED\n');
    await update({ toolCallId: 'rotate', status: 'completed' });
    await say(`Heard ${answer}.`);
  },
  async push(): Promise<void> {
    await say(`Heard ${await ask(await run('git push', 'about to\n'))}.`);
  },
  async crash(): Promise<void> {
    await run('deploy', 'half way\n');
    await say('Nearly');
    console.error('Error: out of rope');
    process.exit(9);
  },
  async stubborn(): Promise<void> {
    process.on('SIGTERM', () => {});
    await say(`Child ${spawn('sleep', ['600'], { detached: true }).pid}.`);
    await forever();
  },
  async careless(): Promise<void> {
    process.stdin.on('end', () => process.exit());
    await say(`Child ${spawn('sleep', ['600'], { detached: true }).pid}.`);
    await forever();
  },
  expired: () => Promise.reject(acp.RequestError.authRequired()),
  broken: () => Promise.reject(new Error('the model is on fire')),
  settings: () =>
    say(`${chosen.model} ${chosen.mode} ${Object.keys(process.env).filter((name) => /^BELAY|_KEY$/.test(name))}`),
};

function configOptions(): acp.SessionConfigOption[] {
  return Object.entries({ model: ['small', 'large'], mode: ['careful', 'bold'] }).map(([id, values]) => {
    const options = values.map((value) => ({ value, name: value }));
    return { id, name: id, category: id, type: 'select', currentValue: chosen[id] ?? '', options };
  });
}

function beginSession(id: string, context: acp.AgentContext): acp.NewSessionResponse {
  if (hasFlagFile('logged-out')) throw acp.RequestError.authRequired();
  [sessionId, client] = [id, context];
  const availableCommands = [{ name: 'compress', description: 'Shorten the context' }];
  setTimeout(() => void notify({ sessionUpdate: 'available_commands_update', availableCommands }));
  return { sessionId, configOptions: configOptions() };
}

async function replay(): Promise<void> {
  const prompts = readFileSync(LOG, 'utf8').split(sessionId).length;
  for (let line = 0; line < 50 * prompts; line++) await say('REPLAYED');
}

console.log('A banner, which is no message');
acp
  .agent({ name: 'stand-in' })
  .onRequest('initialize', () => ({
    protocolVersion: acp.PROTOCOL_VERSION,
    agentCapabilities: { loadSession: true, promptCapabilities: { image: true } },
  }))
  .onRequest('session/new', ({ client }) => beginSession(randomUUID(), client))
  .onRequest('session/load', ({ client, params }) => {
    if (hasFlagFile('amnesia')) throw acp.RequestError.resourceNotFound(params.sessionId);
    const response = beginSession(params.sessionId, client);
    // Like Gemini CLI, respond without waiting for the replay to finish.
    void replay();
    return response;
  })
  .onRequest('session/set_config_option', ({ params: { configId, value } }) => {
    if (value === 'huge') throw acp.RequestError.invalidParams();
    chosen[configId] = String(value);
    return { configOptions: configOptions() };
  })
  .onRequest('session/prompt', async ({ params: { prompt } }) => {
    const text = prompt.map((block) => (block.type === 'text' ? block.text : '')).join('');
    const images = prompt.flatMap((block) => (block.type === 'image' ? block.mimeType : []));
    const heard: ReceivedPrompt = { pid: process.pid, session: sessionId, text, images };
    appendFileSync(LOG, `${JSON.stringify(heard)}\n`);
    const [behaviour = '', ...words] = text
      .replace(/<belay>.*?<\/belay>/gs, '')
      .trim()
      .split(' ');
    if (text.includes('You were interrupted') && !hasFlagFile('doomed')) await say('Went on.');
    else await (BEHAVIOURS[behaviour]?.(words) ?? say('Noted.'));
    return { stopReason: 'end_turn' };
  })
  .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream));
