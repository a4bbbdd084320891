// What a window's commands ask of its engine. A person is waiting, so with no link each is refused at once.
import { type EngineMessage, farRefusals, type Request, refusals, type Summary } from '@belay/wire';
import { allOf, answersTo } from './ask.ts';
import type { DialOptions, EngineConnection } from './link.ts';

/** One list serves the keys of a search through it. */
const LIST_MS = 3_000;

export class Inquiries {
  /** The words whose matches `/search` listed last. */
  listed: string | undefined;
  readonly #link: EngineConnection;
  readonly #reach: DialOptions;
  #list: { readonly at: number; readonly conversations: Promise<Summary[]> } | undefined;

  constructor(link: EngineConnection, reach: DialOptions) {
    this.#link = link;
    this.#reach = reach;
  }

  answers(request: Request): AsyncGenerator<EngineMessage, void> {
    const { greeting, state } = this.#link;
    if (!greeting || state.state !== 'connected') {
      throw farRefusals.unreachable(this.#reach.transport.machine ?? 'the engine');
    }
    return answersTo(greeting, request);
  }

  async one<Type extends EngineMessage['type']>(request: Request, type: Type): Promise<EngineMessage<Type>> {
    const [answer] = await allOf(this.answers(request), type);
    if (!answer) throw refusals.closed();
    return answer;
  }

  async conversations(): Promise<Summary[]> {
    const at = this.#reach.clock.now();
    if (!this.#list || at - this.#list.at > LIST_MS) {
      const pages = allOf(this.answers({ type: 'list' }), 'conversations');
      this.#list = { at, conversations: pages.then((all) => all.flatMap((page) => page.conversations)) };
    }
    return this.#list.conversations;
  }

  /** The window has moved to another conversation, which may be a new one. */
  forget(): void {
    this.#list = this.listed = undefined;
  }
}
