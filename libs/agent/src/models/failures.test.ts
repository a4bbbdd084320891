// Providers' errors, served on loopback and read by the real clients. Shapes, statuses and codes follow each provider's
// error reference. Where that gives no message, or no example (xAI's 400, Google's limit of 0), they follow bug reports.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { modelOpener } from './adapter.ts';
import { chooseModel, type ModelConfig } from './config.ts';
import type { Model } from './model.ts';
import { ENDPOINT, PROVIDERS } from './providers.ts';
import { callWithRetries } from './retry.ts';
import { tryKey } from './try-key.ts';

const KEY = 'k3y-0f-a-real-length';
const request = {
  instructions: 'Be brief.',
  tools: [],
  items: [{ kind: 'aside', text: 'Hello.' }],
  signal: new AbortController().signal,
  onText() {},
};

async function serve(id: string, ...replies: [number, unknown, object?][]) {
  const sent: string[] = [];
  const server = createServer(async (incoming, response) => {
    sent.push((await incoming.toArray()).join(''));
    const [status, body, headers] = replies[sent.length - 1] ?? replies[0] ?? [500, {}];
    response.writeHead(status, {
      'content-type': status === 200 ? 'text/event-stream' : 'application/json',
      ...headers,
    });
    response.end(status === 200 ? `event: error\ndata: ${JSON.stringify(body)}\n\n` : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const { keyVariables, urlVariable } = PROVIDERS.find((each) => each.id === id) ?? ENDPOINT;
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const settings = { [String(keyVariables[0])]: KEY, [urlVariable]: url };
  return { sent, settings, model: (await modelOpener()(settings)) as Model };
}

const quota = (limit: number, quotaId: string) => ({
  error: {
    code: 429,
    status: 'RESOURCE_EXHAUSTED',
    message: `You exceeded your current quota, please check your plan and billing details.\n* Quota exceeded for metric: generativelanguage.googleapis.com/generate_content_free_tier_requests, limit: ${limit}, model: gemini-pro\nPlease retry in 57.2s.`,
    details: [
      { '@type': 'type.googleapis.com/google.rpc.QuotaFailure', violations: [{ quotaId }] },
      { '@type': 'type.googleapis.com/google.rpc.RetryInfo', retryDelay: '57s' },
    ],
  },
});
const PER_MINUTE = 'GenerateRequestsPerMinutePerProjectPerModel-FreeTier';
const anthropic = (type: string, message: string) => ({ type: 'error', error: { type, message } });
const afford = (tokens: number) => ({
  error: {
    code: 402,
    message: `This request requires more credits, or fewer max_tokens. You requested up to 128000 tokens, but can only afford ${tokens}.`,
  },
});
const NO_QUOTA = {
  type: 'insufficient_quota',
  code: 'insufficient_quota',
  message: `You exceeded your current quota, ${KEY}`,
};
const TOO_LARGE = {
  code: 'rate_limit_exceeded',
  message: 'Request too large for gpt in organization org on tokens per min (TPM): Limit 30000, Requested 41000.',
};
const SPEND_CAP = {
  type: 'error',
  error: {
    type: 'rate_limit_error',
    message: 'You have reached your API usage limits. You will regain access on 2026-09-01 at 00:00 UTC.',
    details: { error_code: 'enforced_spend_limit_reached' },
  },
};
const HELD = { error: { code: 402, message: 'Wait.', metadata: { limit_source: 'openrouter_in_flight_budget' } } };

test.each([
  ['google', 429, quota(0, PER_MINUTE), /no quota for gemini.*limit: 0/],
  ['google', 429, quota(20, 'GenerateRequestsPerDayPerProjectPerModel-FreeTier'), /today's quota.*limit: 20/],
  [
    'anthropic',
    400,
    anthropic('invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'),
    /out of credit \(Your credit balance/,
  ],
  ['anthropic', 401, anthropic('authentication_error', 'invalid x-api-key'), /variable ANTHROPIC_API_KEY$/],
  ['anthropic', 402, anthropic('billing_error', 'Check your payment details.'), /out of credit \(Check your/],
  ['anthropic', 429, SPEND_CAP, /limit on spending.*regain access on 2026-09-01/],
  [
    'anthropic',
    400,
    anthropic('invalid_request_error', 'You have reached your specified workspace API usage limits.'),
    /limit on spending/,
  ],
  ['anthropic', 200, anthropic('permission_error', 'Not for this key.'), /denied access \(Not for this key/],
  ['openai', 429, { error: NO_QUOTA }, /out of credit/],
  ['openai', 429, { error: { ...NO_QUOTA, code: 'project_spend_limit_exceeded' } }, /limit on spending/],
  ['openai', 200, { type: 'error', code: 'credit_balance_exhausted', message: 'No credits.' }, /out of credit/],
  ['openai', 200, { type: 'response.failed', response: { status: 'failed', error: NO_QUOTA } }, /out of credit/],
  ['openai', 429, { error: TOO_LARGE }, /fewer tokens a minute.*Limit 30000/],
  [
    'google',
    400,
    { error: { message: 'API key not valid.', details: [{ reason: 'API_KEY_INVALID' }] } },
    /GEMINI_API_KEY$/,
  ],
  ['xai', 400, { code: 'invalid-argument', error: 'Incorrect API key provided: k3***th.' }, /variable XAI_API_KEY$/],
  ['openrouter', 403, { error: { code: 403, message: 'Budget limit exceeded' } }, /limit on spending/],
  ['openai', 200, { type: 'error', error: NO_QUOTA }, /out of credit \(You exceeded your current quota, \[redacted/],
  ['openrouter', 402, afford(403), /out of credit.*only afford 403/],
])('%s: a %i that cannot pass is final, and names its cause (%#)', async (id, status, body, cause) => {
  const { model } = await serve(id, [status, body]);
  expect(await model.call(request as never)).toMatchObject({ kind: 'final', cause: expect.stringMatching(cause) });
});

test("Google's wait is read from the body", async () => {
  const { model } = await serve('google', [429, quota(10, PER_MINUTE)]);
  expect(await model.call(request as never)).toMatchObject({ kind: 'transient', waitMs: 57_000 });
});

test.each([
  ['openrouter', 402, HELD, { 'retry-after': '3' }, { kind: 'transient', waitMs: 3000 }],
  ['anthropic', 200, anthropic('overloaded_error', 'Overloaded'), {}, { kind: 'transient' }],
  ['anthropic', 200, anthropic('invalid_request_error', 'Bad.'), {}, { kind: 'rejected' }],
  ['openai', 200, { type: 'error', code: 'invalid_prompt', message: 'Bad.' }, {}, { kind: 'rejected' }],
])('%s: a %i is retried only if it can pass (%#)', async (id, status, body, headers, failure) => {
  const { model } = await serve(id, [status, body, headers]);
  expect(await model.call(request as never)).toMatchObject(failure);
});

const retry = (model) =>
  callWithRetries({ signal: request.signal, report() {} } as never, model, request as never, false);
const limitsOf = (sent) => sent.map((body) => JSON.parse(body)).map((it) => it.max_tokens ?? it.max_completion_tokens);

test('OpenRouter is asked for replies that the balance covers, until the user may have added credit', async () => {
  const { model, sent } = await serve('openrouter', [402, afford(40_000)], [400, {}]);
  await retry(model);
  await model.call(request as never);
  const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 600_001);
  onTestFinished(() => now.mockRestore());
  await model.call(request as never);
  expect(limitsOf(sent)).toEqual([128_000, 20_000, 20_000, 128_000]);
});

test('a limit that is still refused is lowered, until the account counts as out of credit', async () => {
  const { model, sent } = await serve('openrouter', [402, afford(10_000)]);
  expect(await retry(model)).toMatchObject({ kind: 'final', cause: expect.stringContaining('out of credit') });
  expect(limitsOf(sent)).toEqual([128_000, 8192, 4096, 2048]);
});

test.each([
  [200, 'accepted'],
  [401, 'refused'],
  [503, 'unknown'],
])('a key that is answered with %i is %s', async (status, kind) => {
  const { settings } = await serve('anthropic', [status, {}]);
  expect(await tryKey(chooseModel(settings) as ModelConfig, settings)).toMatchObject({ kind });
});

test('a web page does not count as accepting a key', async () => {
  const { settings } = await serve('anthropic', [200, {}, { 'content-type': 'text/html' }]);
  expect(await tryKey(chooseModel(settings) as ModelConfig, settings)).toMatchObject({ kind: 'unknown' });
});

test.each([
  ['The model `gpt-0` does not exist.', true],
  ['gpt-0 is not a valid model ID', true],
  ['messages.3: text content blocks must be non-empty', false],
  ["Unsupported value: 'temperature' does not support 0 with this model.", false],
])("a 400 blames the model's name only if the provider does: %s", async (message, isBlamed) => {
  const { model } = await serve('openai', [400, { error: { message } }]);
  const fix = expect.stringContaining(isBlamed ? 'check BELAY_MODEL' : '/rewind');
  expect(await model.call(request as never)).toMatchObject({ kind: 'rejected', fix });
});
