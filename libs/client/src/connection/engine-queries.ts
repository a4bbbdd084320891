// Requests that slash commands send to the engine. A user is waiting, so they fail at once when offline.
import { type EngineMessage, farRefusals, type Request, refusals, type Summary } from '@belay/wire';
import type { DialOptions, EngineConnection } from './engine-connection.ts';
import { allOf, answersTo } from './one-off-requests.ts';

/** How long the conversation list is cached, so that filtering it does not send a request for each key press. */
const LIST_MS = 3_000;

export class EngineQueries {
  /** The query whose matches `/search` listed last. */
  lastSearch: string | undefined;
  readonly #engine: EngineConnection;
  readonly #dialOptions: DialOptions;
  #list: { readonly at: number; readonly conversations: Promise<Summary[]> } | undefined;

  constructor(engine: EngineConnection, dialOptions: DialOptions) {
    this.#engine = engine;
    this.#dialOptions = dialOptions;
  }

  stream(request: Request): AsyncGenerator<EngineMessage, void> {
    const { greeting, state } = this.#engine;
    if (!greeting || state.state !== 'connected') {
      throw farRefusals.unreachable(this.#dialOptions.transport.machine ?? 'the engine');
    }
    return answersTo(greeting, request);
  }

  async one<Type extends EngineMessage['type']>(request: Request, type: Type): Promise<EngineMessage<Type>> {
    const [answer] = await allOf(this.stream(request), type);
    if (!answer) throw refusals.closed();
    return answer;
  }

  async conversations(): Promise<Summary[]> {
    const at = this.#dialOptions.clock.now();
    if (!this.#list || at - this.#list.at > LIST_MS) {
      const pages = allOf(this.stream({ type: 'list' }), 'conversations');
      this.#list = { at, conversations: pages.then((all) => all.flatMap((page) => page.conversations)) };
    }
    return this.#list.conversations;
  }
}
