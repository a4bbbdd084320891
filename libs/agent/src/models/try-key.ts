// Asks a provider whether it accepts a key, with a request that costs nothing.
import type { Environment } from '@belay/home';
import type { ModelConfig } from './config.ts';
import { Connection } from './connection.ts';
import { classifyFailure, isKeyRefused, webPage } from './failures.ts';
import { openExchange } from './http-exchange.ts';

const TIMEOUT_MS = 15_000;

/** `unknown` means that the provider could not be asked, or that its answer says nothing about the key. */
export type KeyVerdict =
  | { readonly kind: 'accepted' }
  | {
      readonly kind: 'refused' | 'unknown';
      readonly cause: string;
      readonly fix: string;
      /** The provider has no free request that needs a key, so asking again would not help. */
      readonly cannotBeTried?: true;
    };

export async function tryKey(config: ModelConfig, settings: Environment): Promise<KeyVerdict> {
  const { label, cloud, mayNotCheckKey } = config.provider;
  const cause = `${label} has no free request that tests a key`;
  const untried = { kind: 'unknown', cause, fix: 'send a message to try it', cannotBeTried: true } as const;
  if (cloud) return untried;
  const verdict = await listModels(config, settings);
  if (verdict.kind !== 'accepted' || !mayNotCheckKey || !config.key) return verdict;
  const withWrongKey = await listModels({ ...config, key: 'not-a-key' }, settings);
  return withWrongKey.kind === 'accepted' ? untried : verdict;
}

async function listModels(config: ModelConfig, settings: Environment): Promise<KeyVerdict> {
  const { path, credentials } = keyRequest(config);
  const exchange = openExchange({
    connection: new Connection(config.url, settings),
    credentials,
    timeoutMs: TIMEOUT_MS,
    signal: new AbortController().signal,
    onReusable: (): void => {},
  });
  // The outcome records why a request failed.
  await exchange.fetch(`${config.url}${path}`, { method: 'GET' }).catch(() => undefined);
  exchange.close(false);
  const { outcome } = exchange;
  if (outcome.status === 200 && outcome.isHtml) return { ...webPage(config, settings), kind: 'unknown' };
  // OpenAI has recognised a restricted key, which may call models without being allowed to list them.
  if (outcome.status === 200 || outcome.body?.includes('Missing scopes: api.model.read')) return { kind: 'accepted' };
  if (outcome.status === 404) {
    return {
      kind: 'unknown',
      cause: `${config.provider.label} has no ${path}`,
      fix: 'send a message to try the key',
      ...(config.provider.mayNotCheckKey && { cannotBeTried: true }),
    };
  }
  const { cause, fix } = classifyFailure({}, outcome, { ...config, timeoutMs: TIMEOUT_MS }, settings);
  return { kind: isKeyRefused(outcome) ? 'refused' : 'unknown', cause, fix };
}

function keyRequest({ provider, key }: ModelConfig): { path: string; credentials: Record<string, string> } {
  if (!key) return { path: '/models', credentials: {} };
  const list = `${provider.paths?.[provider.protocol] ?? ''}/models`;
  if (provider.authorise) return { path: list, credentials: provider.authorise(key) };
  if (provider.protocol === 'anthropic-messages') {
    return { path: '/v1/models', credentials: { 'x-api-key': key, 'anthropic-version': '2023-06-01' } };
  }
  if (provider.protocol === 'google-generative-ai') return { path: '/models', credentials: { 'x-goog-api-key': key } };
  const credentials = { authorization: `Bearer ${key}` };
  if (provider.protocol === 'mistral-conversations') return { path: '/v1/models', credentials };
  // OpenRouter lists its models for anyone.
  return { path: provider.id === 'openrouter' ? '/key' : list, credentials };
}
