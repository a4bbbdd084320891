// A model on a server that is taken to be Ollama, and what has been learned of it since the engine started.

import type { Environment } from '@belay/home';
import { messageOf } from '@belay/wire';
import { parseJsonLine } from '@belay/workspace/processes';
import type { Api, Model as Listing } from '@earendil-works/pi-ai';
import { type Choice, where } from '../choice.ts';
import type { Exchange } from '../exchange.ts';
import { explain, overflow } from '../failures.ts';
import { toMessages } from '../messages.ts';
import type { Failure, ModelRequest, Reply } from '../model.ts';
import { chatBody, readReply } from './chat.ts';
import { describeModel, type OllamaModel, SMALLEST_CONTEXT } from './context.ts';

/** Ollama has no codes for these, and has worded each in several ways. */
const TOO_LONG = /exceeds the (available )?context|longer than the context/i;
const NO_MEMORY = /requires more (system )?memory|out of memory|unable to allocate|memory layout cannot be allocated/i;
const HEADERS = { 'content-type': 'application/json', 'user-agent': 'belay' };

export interface Access {
  readonly choice: Choice;
  readonly settings: Environment;
  readonly listing: Listing<Api>;
  open(signal: AbortSignal): Exchange;
}

/** Ollama's /v1 signs each chunk of a reply. */
export function isFromOllama(chunk: unknown): boolean {
  return (chunk as { system_fingerprint?: unknown } | null)?.system_fingerprint === 'fp_ollama';
}

export class OllamaServer {
  #model: OllamaModel | undefined;

  get context(): number | undefined {
    return this.#model?.context;
  }

  /** Undefined if Ollama's own API does not know the model at this address, as behind a gateway that passes only /v1. */
  async call(access: Access, request: ModelRequest): Promise<Reply | Failure | undefined> {
    const { choice, settings } = access;
    const failure = this.#model ? undefined : await this.#learn(access, request);
    const model = this.#model;
    if (failure || !model) return failure;

    const { reply, error = '' } = await chat(access, model, request);
    if (TOO_LONG.test(error)) {
      const cause = `The conversation is too long for the ${count(model.context)} tokens that Ollama gives ${choice.id}`;
      return { ...overflow(choice), cause };
    }
    if (!NO_MEMORY.test(error) || reply.kind === 'step') return reply;
    const cause = `Ollama has too little memory for ${choice.id} with a context of ${count(model.context)} tokens`;
    if (choice.contextLimit || model.context <= SMALLEST_CONTEXT) {
      this.#model = undefined;
      return { kind: 'final', cause, mend: `use a smaller model, or lower ${where('BELAY_MODEL_CONTEXT', settings)}` };
    }
    this.#model = { ...model, context: Math.max(SMALLEST_CONTEXT, Math.floor(model.context / 2)) };
    return { kind: 'passing', cause, mend: 'use a smaller model', waitMs: 0 };
  }

  async #learn(access: Access, { signal, onNotice }: ModelRequest): Promise<Failure | undefined> {
    const { choice, settings } = access;
    let failure: Failure | undefined;
    async function query(path: string, body?: object): Promise<unknown> {
      const exchange = access.open(signal);
      const text = await send(exchange, choice, path, body)
        .then((response) => response.text())
        .catch(() => undefined);
      const { status = 0 } = exchange.seen;
      exchange.close(false);
      if (text === undefined) failure ??= explain({}, exchange.seen, choice, settings);
      return status === 200 ? parseJsonLine(text ?? '') : undefined;
    }
    const model = await describeModel(query, choice.id, choice.contextLimit);
    if (failure) return failure;
    this.#model = model;
    if (model && choice.contextLimit && model.context < choice.contextLimit) {
      const asked = `the ${count(choice.contextLimit)} of BELAY_MODEL_CONTEXT`;
      onNotice?.(`Ollama gives ${choice.id} at most ${count(model.context)} tokens of context, and not ${asked}.`);
    }
    return undefined;
  }
}

async function chat(
  { choice, settings, listing, open }: Access,
  model: OllamaModel,
  request: ModelRequest,
): Promise<{ readonly reply: Reply | Failure; readonly error?: string }> {
  const body = chatBody(choice, model, request, toMessages(request.memos, listing));
  const origin = { api: listing.api, provider: listing.provider, model: listing.id };
  const exchange = open(request.signal);
  // What the store refuses ends the run, and is no failure of the model's.
  const refusals: unknown[] = [];
  const onText: ModelRequest['onText'] = (type, text) => {
    try {
      request.onText(type, text);
    } catch (error) {
      refusals.push(error);
      throw error;
    }
  };
  try {
    const response = await send(exchange, choice, 'chat', body);
    if (!response.ok || !response.body) throw new Error(exchange.seen.body);
    const reply = await readReply(response.body, { ...request, onText }, origin);
    exchange.close(true);
    return { reply };
  } catch (thrown) {
    exchange.close(false);
    if (refusals.length > 0) throw thrown;
    const error = messageOf(thrown);
    return { reply: explain({ errorMessage: error }, exchange.seen, choice, settings), error };
  }
}

function send({ fetch }: Exchange, { url }: Choice, path: string, body?: object): Promise<Response> {
  const request = body ? { method: 'POST', body: JSON.stringify(body) } : { method: 'GET' };
  return fetch(`${url.replace(/\/v1$/, '')}/api/${path}`, { ...request, headers: HEADERS });
}

const count = (tokens: number): string => tokens.toLocaleString('en');
