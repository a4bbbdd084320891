// A real model, through pi-ai. Its API modules are called directly, since its registry looks for keys in process.env.

import type { Environment } from '@belay/home';
import type { Api, AssistantMessage, Model as Listing, ProviderStreams } from '@earendil-works/pi-ai';
import { isContextOverflow } from '@earendil-works/pi-ai/utils/overflow';
import { normalizeContext } from '@earendil-works/pi-ai/utils/transcript';
import { Step } from '../step.ts';
import { withSeparateCalls } from './call-stream.ts';
import { type Choice, chooseModel } from './choice.ts';
import { Connections } from './connection.ts';
import { type Exchange, openExchange } from './exchange.ts';
import { explain, overflow, suspectedTruncation, truncation } from './failures.ts';
import { toMessages } from './messages.ts';
import type { Failure, Model, ModelRequest, OpenModel, Reply } from './model.ts';
import { type Access, isFromOllama, OllamaServer } from './ollama/server.ts';
import { ENDPOINT, type Protocol } from './providers.ts';
import { TruncationCheck, wordsIn } from './truncation.ts';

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

/** A model is opened afresh for each step. Its connections, and what is known of its server, outlast that. */
export function modelOpener(): OpenModel {
  const connections = new Connections();
  const servers = new Map<string, Known>();
  return (settings) => openModel(settings, connections, servers);
}

/** Of one model at one address, with one setting for its context. */
interface Known {
  ollama?: OllamaServer;
  readonly truncation: TruncationCheck;
}

async function openModel(
  settings: Environment,
  connections: Connections,
  servers: Map<string, Known>,
): Promise<Model | string> {
  const choice = chooseModel(settings);
  if (typeof choice === 'string') return choice;
  const listing = await listingOf(choice);
  const key = JSON.stringify([choice.url, choice.id, choice.contextLimit]);
  const known = servers.get(key) ?? { truncation: new TruncationCheck() };
  servers.set(key, known);
  if (choice.provider.id === 'ollama') known.ollama ??= new OllamaServer();

  const open = (signal: AbortSignal): Exchange => {
    const connection = connections.take(choice.url, settings);
    const credentials = choice.key ? SPEAKERS[listing.api].authorise(choice.key) : {};
    const keep = (): void => connections.keep(connection);
    return openExchange({ connection, credentials, patienceMs: choice.patienceMs, signal, keep });
  };
  const access = { choice, settings, listing, open };

  const call = async (request: ModelRequest): Promise<Reply | Failure> => {
    const { ollama } = known;
    const own = await ollama?.call(access, request);
    if (own) return own;
    if (known.truncation.mayNotFit(request, choice.id)) return overflow(choice);
    // An endpoint is sent nothing but chat completions until it shows that it is Ollama.
    const reply = await callThroughPi(access, request, !ollama && choice.provider === ENDPOINT);
    if (reply === 'ollama') {
      known.ollama ??= new OllamaServer();
      return call(request);
    }
    if (reply.kind !== 'step' || !reply.sent) return reply;
    const verdict = known.truncation.judge(reply.sent, request, choice.id);
    if (verdict === 'whole') return reply;
    return verdict === 'suspect' ? suspectedTruncation(choice) : truncation(choice, reply.sent.tokens, settings);
  };

  return {
    get contextLimit(): number {
      const { ollama, truncation: check } = known;
      return ollama?.context ?? Math.min(listing.contextWindow, check.context ?? listing.contextWindow);
    },
    seesImages: listing.input.includes('image'),
    call,
  };
}

/** With `leavesOllama`, it gives up at the first sign that the server is Ollama, before any text is passed on. */
async function callThroughPi(
  { choice, settings, listing, open }: Access & { readonly listing: { readonly api: Protocol } },
  request: ModelRequest,
  leavesOllama: boolean,
): Promise<Reply | Failure | 'ollama'> {
  const { streamSimple } = await SPEAKERS[listing.api].load();
  const exchange = open(request.signal);
  const context = normalizeContext({
    systemPrompt: request.instructions,
    tools: request.tools.map(({ name, description, parameters }) => ({ name, description, parameters })),
    messages: toMessages(request.memos, listing),
  });
  const { thinking = 'medium' } = choice;
  let isOllama = false;
  const stream = streamSimple(listing, context, {
    // The exchange adds the real key. With none here, the providers' SDKs would look for their own.
    // pi-ai takes an OpenAI key without `sk-` for a ChatGPT login, and leaves out the cache's options.
    apiKey: 'sk-unused',
    fetch: listing.api === 'openai-completions' ? withSeparateCalls(exchange.fetch) : exchange.fetch,
    signal: request.signal,
    identity: { userAgent: { custom: 'belay' } },
    sessionId: request.conversation,
    cacheRetention: request.isOnTheSide ? 'none' : 'short',
    // Continuation is state kept in pi-ai's memory and on the provider's servers, and the history is the only state.
    disableContinuation: true,
    maxRetries: 0,
    timeoutMs: 2 * choice.patienceMs,
    onProviderStreamEvent(chunk): void {
      isOllama ||= leavesOllama && isFromOllama(chunk);
    },
    ...(listing.reasoning && thinking !== 'off' && !request.isOnTheSide && { reasoning: thinking }),
  });
  let whole = false;
  try {
    for await (const event of stream) {
      if (isOllama) return 'ollama';
      if (request.signal.aborted) break;
      if (event.type === 'text_delta') request.onText('text', event.delta);
      else if (event.type === 'thinking_delta') request.onText('thought', event.delta);
    }
    const message = await stream.result();
    whole = message.stopReason !== 'error' && message.stopReason !== 'aborted';
    // Providers have no status for an overflow, so pi-ai goes by their wording.
    if (!whole) return explain({ ...message, isOverflow: isContextOverflow(message) }, exchange.seen, choice, settings);
    if (!choice.provider.mayTruncate) return replyOf(message);
    const { input, cacheRead, cacheWrite } = message.usage;
    return { ...replyOf(message), sent: { tokens: input + cacheRead + cacheWrite, words: wordsIn(request) } };
  } finally {
    exchange.close(whole);
  }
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
