// A fake agent built on the real Agent Client Protocol SDK. The first word of a message picks one of `BEHAVIOURS`.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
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
const chosen: Record<string, string> = { model: 'small', mode: 'careful', effort: 'low' };
/** Resolves with the next steering message. */
let steered = Promise.withResolvers<string>();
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

/** Speaks as Claude's adapter does of its own state. */
const signal = (subtype: string, rest: object): Promise<void> =>
  client.notify('_claude/sdkMessage', { sessionId, message: { type: 'system', subtype, ...rest } });

/** Goes on by itself once the test has made the file `wake`. */
function later(work: () => Promise<unknown>): void {
  const timer = setInterval(() => {
    if (!hasFlagFile('wake')) return;
    clearInterval(timer);
    rmSync(join(homedir(), 'wake'));
    void work();
  }, 20);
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
  /** Starts a task. When that ends, it writes before it says anything, and then asks to run a command. */
  async background(): Promise<void> {
    await signal('background_tasks_changed', { tasks: [{ task_id: 'tests', description: 'npm test' }] });
    await say('Started.');
    later(async () => {
      writeFileSync('report', 'agent\n');
      writeFileSync('kept', 'agent\n');
      rmSync('old', { force: true });
      await signal('task_notification', { task_id: 'tests', status: 'failed', summary: 'failed (exit code 2)' });
      // Only a report can show that these are the agent's, however late it comes.
      const locations = ['report', 'kept', 'old'].map((name) => ({ path: join(process.cwd(), name) }));
      const edit = { toolCallId: 'early', title: 'Edit', kind: 'edit', status: 'completed', locations } as const;
      await notify({ sessionUpdate: 'tool_call', ...edit });
      await signal('session_state_changed', { state: 'running' });
      const call = await run('git push', 'about to\n');
      const answer = await ask(call);
      await update({ toolCallId: call.toolCallId, status: 'completed' });
      await say(`Woke and heard ${answer}.`);
      await signal('session_state_changed', { state: 'idle' });
    });
  },
  /** Leaves a call running, as Codex does, and later speaks without saying when it starts or stops. */
  async linger(): Promise<void> {
    const { toolCallId } = await run('serve', 'listening\n');
    later(async () => {
      await update({ toolCallId, status: 'completed', _meta: { terminal_exit: { exit_code: 0 } } });
      await say('Served.');
    });
  },
  async listen(): Promise<void> {
    await say('Listening.');
    await say(` Steered to ${await steered.promise}.`);
  },
  async choose(): Promise<void> {
    const oneOf = ['Red', 'Blue'].map((label) => ({ const: label, title: label }));
    const properties = { question_0: { type: 'string', oneOf }, question_0_custom: { type: 'string' } } as const;
    const form = { mode: 'form', sessionId, message: 'Which rope?', requestedSchema: { properties } } as const;
    await say(JSON.stringify(await client.request('elicitation/create', form)));
  },
  async propose(): Promise<void> {
    const toolCall = { toolCallId: 'p', title: 'Ready?', kind: 'switch_mode', rawInput: { plan: 'Coil it.' } } as const;
    const answer = await ask(toolCall);
    await update({ toolCallId: 'p', status: 'completed' });
    await say(`Heard ${answer}.`);
  },
  async todo(): Promise<void> {
    const todos = [{ content: 'Flake the rope', status: 'pending' }];
    await notify({ sessionUpdate: 'tool_call', toolCallId: 't', title: 'todowrite', rawInput: { todos } });
    await update({ toolCallId: 't', status: 'completed', title: '1 todos', rawOutput: JSON.stringify(todos) });
  },
  async '/model'([model = '']): Promise<void> {
    chosen.model = model;
    await notify({ sessionUpdate: 'config_option_update', configOptions: configOptions() });
    await say('Switched.');
  },
  async outage(): Promise<void> {
    await signal('api_retry', { error: 'server_error', error_status: 503 });
    console.error(`Error: ${process.env.OPENAI_API_KEY} got no answer`);
    await forever();
  },
  effort: () => say(`Effort ${chosen.model} ${chosen.effort}.`),
  expired: () => Promise.reject(acp.RequestError.authRequired()),
  broken: () => Promise.reject(new Error('the model is on fire')),
  settings: () =>
    say(`${chosen.model} ${chosen.mode} ${Object.keys(process.env).filter((name) => /^BELAY|_KEY$/.test(name))}`),
};

function configOptions(): acp.SessionConfigOption[] {
  const effort = chosen.model === 'large' && { effort: ['low', 'high'] };
  return Object.entries({ model: ['small', 'large'], mode: ['careful', 'bold'], ...effort }).map(([id, values]) => {
    const category = id === 'effort' ? 'thought_level' : id;
    const options = values.map((value) => ({ value, name: value }));
    return { id, name: id, category, type: 'select', currentValue: chosen[id] ?? '', options };
  });
}

function beginSession(id: string, context: acp.AgentContext): acp.NewSessionResponse {
  if (hasFlagFile('logged-out')) throw acp.RequestError.authRequired();
  [sessionId, client] = [id, context];
  const availableCommands = [
    { name: 'compress', description: 'Shorten the context' },
    { name: 'model', description: 'Set the model' },
  ];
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
    _meta: { steering: { supported: hasFlagFile('steerable') } },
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
  .onRequest(
    '_session/steering',
    (params) => params as { prompt: [{ text: string }] },
    ({ params }) => {
      steered.resolve(params.prompt[0].text);
      steered = Promise.withResolvers();
      return { outcome: 'injected' };
    },
  )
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
