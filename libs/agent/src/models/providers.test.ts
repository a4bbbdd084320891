// The table of providers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { listSecrets, toolEnvironment } from '@belay/workspace';
import { expect, onTestFinished, test } from 'vitest';
import { modelOpener } from './adapter.ts';
import { chooseModel, hasModel } from './config.ts';
import type { Model, Reply } from './model.ts';
import { ENDPOINT, PROVIDERS } from './providers.ts';

test.each([...PROVIDERS, ENDPOINT].flatMap(({ keyVariables }) => keyVariables))(
  'E4: %s is kept from tools and redacted from their output',
  (variable) => {
    const settings = { [variable]: 'k3y-0f-a-real-length' };
    expect(toolEnvironment(settings)).toEqual({});
    expect(listSecrets(settings)).toEqual(['k3y-0f-a-real-length']);
  },
);

test('credentials that have other uses choose no model, and tools keep them', () => {
  const shared = PROVIDERS.flatMap(({ sharedKeyVariables = [] }) => sharedKeyVariables);
  const ownElsewhere = PROVIDERS.flatMap(({ keyVariables }) => keyVariables);
  const names = [
    'AWS_ACCESS_KEY_ID',
    'AWS_SECRET_ACCESS_KEY',
    'AWS_PROFILE',
    'GOOGLE_APPLICATION_CREDENTIALS',
    'GITHUB_TOKEN',
    'HF_TOKEN',
    'CLOUDFLARE_API_KEY',
    ...shared.filter((name) => !ownElsewhere.includes(name)),
  ];
  const settings = Object.fromEntries(names.map((name) => [name, 'k3y-0f-a-real-length']));
  expect(hasModel(settings)).toBe(false);
  expect(toolEnvironment(settings)).toEqual(settings);
  expect(chooseModel({ ...settings, BELAY_MODEL: 'huggingface/m' })).toMatchObject({ keyVariable: 'HF_TOKEN' });
});

test.each(PROVIDERS.filter(({ catalogue }) => catalogue))(
  "$id's default model is in its catalogue",
  async ({ catalogue, defaultModel }) => {
    expect(Object.values((await catalogue?.()) ?? {}).map(({ id }) => id)).toContain(defaultModel);
  },
);

const google = { BELAY_MODEL: 'vertex/m', GOOGLE_CLOUD_PROJECT: 'p' };
const azure = { AZURE_OPENAI_API_KEY: 'k' };

test.each([
  [{ BELAY_MODEL: 'bedrock/m', AWS_DEFAULT_REGION: 'eu-west-1' }, 'https://bedrock-runtime.eu-west-1.amazonaws.com'],
  [{ ...google, GOOGLE_CLOUD_LOCATION: 'global' }, 'https://aiplatform.googleapis.com/v1/projects/p/locations/global'],
  [
    { ...google, GOOGLE_CLOUD_LOCATION: 'us-east5' },
    'https://us-east5-aiplatform.googleapis.com/v1/projects/p/locations/us-east5',
  ],
  [{ VERTEX_API_KEY: 'k' }, 'https://aiplatform.googleapis.com/v1'],
  [{ ...azure, AZURE_OPENAI_ENDPOINT: 'https://r.openai.azure.com/' }, 'https://r.openai.azure.com/openai/v1'],
  [{ ...azure, AZURE_OPENAI_BASE_URL: 'https://r.test/openai/responses?api-version=1' }, 'https://r.test/openai/v1'],
])('the address for %o', (settings, url) => {
  expect(chooseModel(settings)).toMatchObject({ url });
});

test.each([
  [{ BELAY_MODEL: 'bedrock/m' }, 'set AWS_REGION'],
  [google, 'set GOOGLE_CLOUD_LOCATION'],
  [azure, 'set AZURE_OPENAI_ENDPOINT'],
  [{ ...azure, AZURE_OPENAI_ENDPOINT: 'resource' }, 'fix AZURE_OPENAI_ENDPOINT'],
  [{ OPENAI_API_KEY: 'k', BELAY_MODEL_PRICES: 'openai/m=$3,15' }, 'fix BELAY_MODEL_PRICES'],
])('%o is refused', (settings, advice) => {
  expect(chooseModel(settings)).toContain(advice);
});

test.each([
  ['openai/gpt-6.2-sol', {}, true],
  ['openai/unlisted', {}, false],
  ['openai/unlisted', { BELAY_MODEL_PRICES: 'openai/unlisted=0,0' }, true],
  ['openai/unlisted', { BELAY_MODEL_PRICES: 'openai/other=0,0' }, false],
  ['openrouter/openrouter/auto', {}, false],
  ['ollama/qwen3', {}, true],
  ['ollama/qwen3', { OLLAMA_HOST: 'gpu.test' }, false],
  ['ollama/qwen3:480b-cloud', {}, false],
  ['gpt-oss-20b', { BELAY_MODEL_URL: 'http://localhost:4000' }, true],
  ['qwen3-claude-distill', { BELAY_MODEL_URL: 'http://localhost:4000' }, true],
  ['GPT-6', { BELAY_MODEL_URL: 'http://localhost:4000' }, false],
  ['bedrock/us.anthropic.claude-sonnet', { BELAY_MODEL_URL: 'http://localhost:4000' }, false],
])('%s with %o has a price: %s', async (BELAY_MODEL, more, hasPrice) => {
  const model = await modelOpener()({ OPENAI_API_KEY: 'k', OPENROUTER_API_KEY: 'k', BELAY_MODEL, ...more });
  expect(model).toHaveProperty('call');
  expect((model as Model).missingPrice === undefined).toBe(hasPrice);
});

test.each(PROVIDERS.filter(({ defaultModel }) => defaultModel))(
  'a key for $id alone sends a request with that key',
  async ({ keyVariables, urlVariable }) => {
    const seen: string[] = [];
    const server = createServer(({ headers }, response) => {
      seen.push(JSON.stringify(headers));
      response.writeHead(429, { connection: 'close' }).end('{}');
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    onTestFinished(() => void server.close());
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const model = (await modelOpener()({ [String(keyVariables[0])]: 'k3y', [urlVariable]: url })) as Model;
    const items = [{ kind: 'prompt', text: 'Hello.', files: [] }];
    const request = {
      conversation: 'c',
      instructions: 'Be brief.',
      tools: [],
      items,
      signal: new AbortController().signal,
    };
    expect(await model.call(request as never)).toMatchObject({
      kind: 'transient',
      cause: expect.stringContaining('limiting'),
    });
    expect(seen).toEqual([expect.stringContaining('k3y')]);
    expect(seen[0]).not.toContain('sk-unused');
  },
);

const added = PROVIDERS.filter(({ id }) =>
  ['deepseek', 'groq', 'mistral', 'xai', 'cerebras', 'together', 'moonshotai'].includes(id),
);

test.each(added)('a key for $id alone gives a reply, with its cost', async ({ keyVariables, urlVariable }) => {
  const seen: unknown[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    const item = { type: 'message', id: 'm', role: 'assistant', content: [{ type: 'output_text', text: 'Hello.' }] };
    const usage = { input_tokens: 9, output_tokens: 2, prompt_tokens: 9, completion_tokens: 2, total_tokens: 11 };
    const events = request.url?.endsWith('/responses')
      ? [
          { type: 'response.output_item.added', output_index: 0, item: { ...item, content: [] } },
          { type: 'response.output_item.done', output_index: 0, item },
          { type: 'response.completed', response: { id: 'r', status: 'completed', output: [item], usage } },
        ]
      : [{ id: 'r', choices: [{ index: 0, delta: { content: 'Hello.' }, finish_reason: 'stop' }], usage }];
    response.writeHead(200, { 'content-type': 'text/event-stream', connection: 'close' });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const model = (await modelOpener()({ [String(keyVariables[0])]: 'k3y', [urlVariable]: url })) as Model;
  const request = {
    instructions: 'Be brief.',
    tools: [],
    items: [],
    signal: new AbortController().signal,
    onText() {},
  };
  const reply = await model.call(request as never);
  expect(reply).toMatchObject({ kind: 'step', content: [{ text: 'Hello.' }], tokens: 11 });
  expect((reply as Reply).cost).toBeGreaterThan(0);
  expect(seen).toEqual(['Bearer k3y']);
});
