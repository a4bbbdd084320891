// The engine while it is serving: one uplink to a relay, for as long as the `belay serve` that asked for it runs.
import { type EngineMessage, type Request, refusals, type Serving, type Stream } from '@belay/wire';
import type { Engine } from './engine.ts';
import type { Uplink, UplinkEvent } from './options.ts';

export class Service {
  readonly #engine: Engine;
  readonly #request: Request<'serve'>;
  readonly #stream: Stream<EngineMessage>;
  #uplink: Uplink | undefined;
  #down: string | undefined = 'It is still connecting.';
  #closed = false;

  constructor(engine: Engine, request: Request<'serve'>, stream: Stream<EngineMessage>) {
    this.#engine = engine;
    this.#request = request;
    this.#stream = stream;
  }

  get state(): Serving {
    const { relay, dir } = this.#request;
    return { name: this.#uplink?.name ?? '', relay, dir, down: this.#down };
  }

  get environment(): Record<string, string> {
    return this.#request.environment;
  }

  async start(): Promise<void> {
    const { relay, token, dir, environment } = this.#request;
    const { serve, store } = this.#engine.options;
    this.#uplink = await serve({
      relay,
      token,
      env: environment,
      devices: store.devices,
      accept: (peer, open) => this.#engine.accept(peer, open, { folder: dir, environment }),
      report: (event) => this.#report(event),
    });
    if (this.#closed) await this.#uplink.close();
  }

  /** A new code, in place of any earlier one. */
  mintCode(): EngineMessage<'code'> {
    if (!this.#uplink) throw refusals.notServing();
    return { type: 'code', name: this.#uplink.name, relay: this.#request.relay, code: this.#uplink.mintCode() };
  }

  /** Resolves when the goodbyes to remote windows are on their way. */
  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.#engine.service = undefined;
    for (const { peer, connection } of this.#engine.visitors()) if (peer.via === 'relay') connection.close();
    await this.#uplink?.close();
  }

  /** Also ends the `belay serve` that asked for it. */
  async stop(): Promise<void> {
    this.#stream.end();
    await this.close();
  }

  #report(event: UplinkEvent): void {
    if (event.type === 'code-spent') {
      this.#stream.send({ type: 'spent', why: event.why });
    } else if (event.type === 'paired') {
      this.#stream.send({ type: 'paired', device: event.device });
    } else if (event.type === 'down' && event.why.final) {
      this.#stream.end(event.why);
    } else {
      this.#down = event.type === 'down' ? event.why.message : undefined;
      this.#stream.send({ type: 'serving', ...this.state });
    }
  }
}
