// A real model, through pi-ai. Its API modules are called directly, since its registry looks for keys in process.env.
import type { Api, AssistantMessage, Model as Listing, ProviderStreams } from '@earendil-works/pi-ai';
import { normalizeContext } from '@earendil-works/pi-ai/utils/transcript';
import type { Environment } from '../agent.ts';
import { Step } from '../step.ts';
import { type Choice, chooseModel } from './choice.ts';
import { Connections } from './connection.ts';
import { openExchange } from './exchange.ts';
import { explain } from './failures.ts';
import { toMessages } from './messages.ts';
import type { Failure, Model, ModelRequest, OpenModel, Reply } from './model.ts';
import type { Protocol } from './providers.ts';

interface Speaker {
  load(): Promise<Pick<ProviderStreams, 'streamSimple'>>;
  authorise(key: string): Record<string, string>;
}

const bearer = (key: string): Record<string, string> => ({ authorization: `Bearer ${key}` });

const SPEAKERS: Readonly<Record<Protocol, Speaker>> = {
  'openai-completions': { load: () => import('@earendil-works/pi-ai/api/openai-completions'), authorise: bearer },
  'openai-responses': { load: () => import('@earendil-works/pi-ai/api/openai-responses'), authorise: bearer },
  'anthropic-messages': {
    load: () => import('@earendil-works/pi-ai/api/anthropic-messages'),
    authorise: (key) => ({ 'x-api-key': key }),
  },
  'google-generative-ai': {
    load: () => import('@earendil-works/pi-ai/api/google-generative-ai'),
    authorise: (key) => ({ 'x-goog-api-key': key }),
  },
};

/** For a model that is not in the catalogue. Chat-completions servers differ too much, and are sent no limit. */
const UNLISTED_OUTPUT_TOKENS = 16_384;

/** A model is opened afresh for each step, and its connections outlast that. */
export function modelOpener(): OpenModel {
  const connections = new Connections();
  return (settings) => openModel(settings, connections);
}

async function openModel(settings: Environment, connections: Connections): Promise<Model | string> {
  const choice = chooseModel(settings);
  if (typeof choice === 'string') return choice;
  const listing = await listingOf(choice);
  const speaker = SPEAKERS[listing.api];
  const { streamSimple } = await speaker.load();

  async function call(chosen: Choice, request: ModelRequest): Promise<Reply | Failure> {
    const connection = connections.take(chosen.url, settings);
    const exchange = openExchange({
      connection,
      credentials: chosen.key ? speaker.authorise(chosen.key) : {},
      patienceMs: chosen.patienceMs,
      signal: request.signal,
      keep: () => connections.keep(connection),
    });
    const context = normalizeContext({
      systemPrompt: request.instructions,
      tools: request.tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
      messages: toMessages(request.memos, listing),
    });
    const { thinking = 'medium' } = chosen;
    const stream = streamSimple(listing, context, {
      // The exchange adds the real key. With none here, the providers' SDKs would look for their own.
      // pi-ai takes an OpenAI key without `sk-` for a ChatGPT login, and leaves out the cache's options.
      apiKey: 'sk-unused',
      fetch: exchange.fetch,
      signal: request.signal,
      identity: { userAgent: { custom: 'belay' } },
      sessionId: request.conversation,
      cacheRetention: request.isOnTheSide ? 'none' : 'short',
      // Continuation is state kept in pi-ai's memory and on the provider's servers, and the history is the only state.
      disableContinuation: true,
      maxRetries: 0,
      timeoutMs: 2 * chosen.patienceMs,
      ...(listing.reasoning && thinking !== 'off' && !request.isOnTheSide && { reasoning: thinking }),
    });
    let whole = false;
    try {
      for await (const event of stream) {
        if (request.signal.aborted) break;
        if (event.type === 'text_delta') request.onText('text', event.delta);
        else if (event.type === 'thinking_delta') request.onText('thought', event.delta);
      }
      const message = await stream.result();
      whole = message.stopReason !== 'error' && message.stopReason !== 'aborted';
      return whole ? replyOf(message) : explain(message, exchange.seen, chosen, settings);
    } finally {
      exchange.close(whole);
    }
  }

  return {
    contextLimit: listing.contextWindow,
    seesImages: listing.input.includes('image'),
    call: (request) => call(choice, request),
  };
}

async function listingOf({
  provider,
  id,
  url,
  contextLimit,
  thinking,
}: Choice): Promise<Listing<Api> & { api: Protocol }> {
  const known = Object.values((await provider.catalogue?.()) ?? {}).find((each) => each.id === id);
  if (known && isProtocol(known.api)) {
    // Anthropic's SDK adds its own `/v1`, and OpenRouter serves Claude through that API.
    const baseUrl = known.api === 'anthropic-messages' ? url.replace(/\/v1$/, '') : url;
    return { ...known, api: known.api, baseUrl, contextWindow: contextLimit ?? known.contextWindow };
  }
  const chat = provider.protocol === 'openai-completions';
  return {
    id,
    name: id,
    api: provider.protocol,
    provider: provider.id,
    baseUrl: url,
    input: ['text', 'image'],
    reasoning: thinking !== undefined && thinking !== 'off',
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: contextLimit ?? provider.contextLimit,
    maxTokens: chat ? 0 : UNLISTED_OUTPUT_TOKENS,
    ...(chat && { compat: { supportsStore: false, supportsDeveloperRole: false } }),
  };
}

function isProtocol(api: string): api is Protocol {
  return api in SPEAKERS;
}

function replyOf(message: AssistantMessage): Reply {
  const { input, output, cacheRead, cacheWrite, cost } = message.usage;
  return {
    kind: 'step',
    origin: Step.shape.origin.parse(message),
    content: message.content.map((block) => ({ ...block })),
    tokens: input + output + cacheRead + cacheWrite,
    // Routers that pick a model for each request are listed with a negative price.
    cost: Math.max(0, cost.total),
    outOfRoom: message.stopReason === 'length',
  };
}
