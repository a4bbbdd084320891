// A chat-completions server that the user runs or names, and what its answers have shown about it.
import type { Environment } from '@belay/home';
import type { ModelConfig } from '../config.ts';
import { overflow } from '../failures.ts';
import type { HttpExchange, HttpOutcome } from '../http-exchange.ts';
import type { Failure } from '../model.ts';
import { queryServer } from '../query-server.ts';
import { type Description, SERVER_KINDS } from './describe.ts';
import { contextInOverflow, NO_TOOLS, toolsOffFailure } from './errors.ts';
import { alternate, type ChatMessage, forGrammar } from './request.ts';

interface ChatRequest {
  messages: ChatMessage[];
  tools?: { function: { parameters?: unknown } }[];
}

export interface LocalCall {
  /** Suits the request that pi-ai has built to a local server. */
  adapt(payload: unknown): unknown;
  readonly fetch: typeof fetch;
  /** Why the call failed, if the reason is one that only local servers have. */
  explain(): Failure | undefined;
}

export class LocalServer {
  context: number | undefined;
  #canDescribe = true;

  begin(config: ModelConfig, settings: Environment, exchange: HttpExchange): LocalCall {
    let lacksTools = false;
    let offersTools = false;
    return {
      adapt(payload): ChatRequest {
        const request = payload as ChatRequest;
        const tools = request.tools?.map((tool) => ({
          ...tool,
          function: { ...tool.function, parameters: forGrammar(tool.function.parameters) },
        }));
        offersTools = Boolean(tools?.length);
        return { ...request, messages: alternate(request.messages), tools };
      },
      fetch: async (input, init): Promise<Response> => {
        const response = await exchange.fetch(input, init);
        const description = await this.#describe(config, settings, exchange.outcome);
        this.context = description?.context ?? this.context;
        lacksTools = description?.hasTools === false && offersTools;
        if (lacksTools) throw new Error(NO_TOOLS.cause);
        return response;
      },
      explain: (): Failure | undefined => {
        if (lacksTools) return NO_TOOLS;
        const { body = '' } = exchange.outcome;
        const context = contextInOverflow(body);
        if (!context) return toolsOffFailure(body);
        this.context = context;
        const size = `${context.toLocaleString('en')} tokens that the server gives ${config.id}`;
        return { ...overflow(config), cause: `The conversation is too long for the ${size}` };
      },
    };
  }

  /** Asked at each step, since the model may have been loaded again with another context or template. */
  async #describe(config: ModelConfig, settings: Environment, outcome: HttpOutcome): Promise<Description | undefined> {
    const kind = SERVER_KINDS.find(({ software }) => software === outcome.software);
    if (!kind || !this.#canDescribe || outcome.status !== 200) return undefined;
    const description = kind.read(await queryServer(config, settings, kind.path(config.id)), config.id);
    // A gateway that only has the same header is asked once.
    this.#canDescribe = Boolean(description || this.context);
    return description;
  }
}
