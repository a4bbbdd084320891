// A model on an Ollama server, and what has been learned about it since the engine started.

import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import { parseJsonLine } from '@belay/workspace/processes';
import type { Api, Model as Listing } from '@earendil-works/pi-ai';
import { type ModelConfig, whereToSet } from '../config.ts';
import { classifyFailure, overflow } from '../failures.ts';
import type { HttpExchange } from '../http-exchange.ts';
import { toMessages } from '../messages.ts';
import type { Failure, ModelRequest, Reply } from '../model.ts';
import type { ThinkingNotices } from '../thinking.ts';
import { chatBody, chooseThinking, readReply } from './chat.ts';
import { describeModel, type OllamaModel, SMALLEST_CONTEXT } from './context.ts';

/** Ollama has no error codes for these, and has worded each in several ways. */
const TOO_LONG = /exceeds the (available )?context|longer than the context/i;
const NO_MEMORY = /requires more (system )?memory|out of memory|unable to allocate|memory layout cannot be allocated/i;
const HEADERS = { 'content-type': 'application/json', 'user-agent': 'belay' };

export interface ModelAccess {
  readonly config: ModelConfig;
  readonly settings: Environment;
  readonly listing: Listing<Api>;
  readonly thinkingNotices: ThinkingNotices;
  open(request: Pick<ModelRequest, 'signal' | 'whenTextIsDue'>): HttpExchange;
}

/** Ollama's /v1 puts this fingerprint in each chunk of a reply. */
export function isFromOllama(chunk: unknown): boolean {
  return (chunk as { system_fingerprint?: unknown } | null)?.system_fingerprint === 'fp_ollama';
}

export function lacksTools(model: string): Failure {
  return { kind: 'final', cause: `Ollama says that ${model} does not support tools`, fix: 'use a model that does' };
}

export class OllamaServer {
  #model: OllamaModel | undefined;

  get context(): number | undefined {
    return this.#model?.context;
  }

  /** Undefined if the native API does not know the model, for example behind a gateway that passes only /v1. */
  async call(access: ModelAccess, request: ModelRequest): Promise<Reply | Failure | undefined> {
    const { config, settings } = access;
    const failure = this.#model ? undefined : await this.#learn(access, request);
    const model = this.#model;
    if (failure || !model) return failure;

    const { reply, error = '' } = await chat(access, model, request);
    if (TOO_LONG.test(error)) {
      const cause = `The conversation is too long for the ${count(model.context)} tokens that Ollama gives ${config.id}`;
      return { ...overflow(config), cause };
    }
    if (error.includes('does not support tools')) return lacksTools(config.id);
    if (!NO_MEMORY.test(error) || reply.kind === 'step') return reply;
    const cause = `Ollama has too little memory for ${config.id} with a context of ${count(model.context)} tokens`;
    if (config.contextLimit || model.context <= SMALLEST_CONTEXT) {
      this.#model = undefined;
      return {
        kind: 'final',
        cause,
        fix: `use a smaller model, or lower ${whereToSet('BELAY_MODEL_CONTEXT', settings)}`,
      };
    }
    this.#model = { ...model, context: Math.max(SMALLEST_CONTEXT, Math.floor(model.context / 2)) };
    return { kind: 'transient', cause, fix: 'use a smaller model', waitMs: 0 };
  }

  async #learn(access: ModelAccess, { signal, onNotice }: ModelRequest): Promise<Failure | undefined> {
    const { config, settings } = access;
    let failure: Failure | undefined;
    async function query(path: string, body?: object): Promise<unknown> {
      const exchange = access.open({ signal });
      const text = await send(exchange, config, path, body)
        .then((response) => response.text())
        .catch(() => undefined);
      const { status = 0 } = exchange.outcome;
      exchange.close(false);
      if (text === undefined) failure ??= classifyFailure({}, exchange.outcome, config, settings);
      return status === 200 ? parseJsonLine(text ?? '') : undefined;
    }
    const model = await describeModel(query, config.id, config.contextLimit);
    if (failure) return failure;
    this.#model = model;
    if (model && config.contextLimit && model.context < config.contextLimit) {
      const asked = `the ${count(config.contextLimit)} of BELAY_MODEL_CONTEXT`;
      onNotice?.(`Ollama gives ${config.id} at most ${count(model.context)} tokens of context, and not ${asked}.`);
    }
    return undefined;
  }
}

async function chat(
  { config, settings, listing, open, thinkingNotices }: ModelAccess,
  model: OllamaModel,
  request: ModelRequest,
): Promise<{ readonly reply: Reply | Failure; readonly error?: string }> {
  thinkingNotices.check(config, chooseThinking(config, model) ?? 'off', request);
  const body = chatBody(config, model, request, toMessages(request.items, listing));
  const origin = { api: listing.api, provider: listing.provider, model: listing.id };
  const exchange = open(request);
  // A storage error thrown by `onText` must end the run, and not be reported as the model's failure.
  const storageErrors: unknown[] = [];
  const onText: ModelRequest['onText'] = (type, text) => {
    try {
      request.onText(type, text);
    } catch (error) {
      storageErrors.push(error);
      throw error;
    }
  };
  try {
    const response = await send(exchange, config, 'chat', body);
    if (!response.ok || !response.body) throw new Error(exchange.outcome.body);
    const reply = await readReply(response.body, { ...request, onText }, origin);
    exchange.close(true);
    return { reply };
  } catch (thrown) {
    exchange.close(false);
    if (storageErrors.length > 0) throw thrown;
    const error = messageOf(thrown);
    return { reply: classifyFailure({ errorMessage: error }, exchange.outcome, config, settings), error };
  }
}

function send({ fetch }: HttpExchange, { url }: ModelConfig, path: string, body?: object): Promise<Response> {
  const request = body ? { method: 'POST', body: JSON.stringify(body) } : { method: 'GET' };
  return fetch(`${url.replace(/\/v1$/, '')}/api/${path}`, { ...request, headers: HEADERS });
}

const count = (tokens: number): string => tokens.toLocaleString('en');
