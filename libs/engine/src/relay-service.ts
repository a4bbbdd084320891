// Keeps the engine connected to a relay, for as long as the `belay serve` that asked for it is running.
import type { Environment } from '@belay/home';
import {
  type EngineMessage,
  limitRefusals,
  type OpenPipe,
  type Peer,
  type Request,
  refusals,
  type Serving,
  type Stream,
} from '@belay/wire';
import type { EngineOptions, Uplink, UplinkEvent } from './options.ts';
import type { Origin, PeerConnection } from './rpc/peer-connection.ts';
import { limitGuestPipe } from './sharing/guest-pipe.ts';
import type { Guests } from './sharing/guests.ts';

type RelayServiceOptions = Pick<EngineOptions, 'serve' | 'store'> & { readonly guests: Guests };
type AcceptPeer = (peer: Peer, open: OpenPipe, origin: Origin) => PeerConnection;

const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;

/** One run of `belay serve`. */
interface ServeRun {
  readonly request: Request<'serve'>;
  readonly stream: Stream<EngineMessage>;
  uplink?: Uplink;
  /** Why the relay cannot be reached, while it cannot. */
  down?: string;
}

export class RelayService {
  readonly #options: RelayServiceOptions;
  readonly #connections: ReadonlySet<PeerConnection>;
  readonly #relayed = new WeakSet<PeerConnection>();
  readonly #accept: AcceptPeer;
  #session: ServeRun | undefined;

  constructor(options: RelayServiceOptions, all: ReadonlySet<PeerConnection>, accept: AcceptPeer) {
    this.#options = options;
    this.#connections = all;
    this.#accept = accept;
  }

  /** Undefined while the engine is not serving. */
  get state(): Serving | undefined {
    return this.#session && describe(this.#session);
  }

  get uplink(): Uplink | undefined {
    return this.#session?.uplink;
  }

  /** The environment of `belay serve`, which has the proxy settings. */
  get environment(): Environment {
    return this.#session?.request.environment ?? {};
  }

  /** Serves until `stream` ends, and reports the relay's state and each pairing on it. */
  async serve(request: Request<'serve'>, stream: Stream<EngineMessage>): Promise<void> {
    if (this.state) throw refusals.alreadyServing(this.state.name);
    const { relay, token, dir, environment } = request;
    const session: ServeRun = { request, stream, down: 'It is still connecting.' };
    this.#session = session;
    try {
      session.uplink = await this.#options.serve({
        relay,
        token,
        env: environment,
        devices: this.#options.store.devices,
        guests: this.#options.guests.invitations,
        accept: (peer, open) => {
          const origin = { folder: dir, environment, machine: session.uplink?.name };
          if (peer.via === 'guest') this.#acceptGuest(peer, open, origin.machine);
          else this.#acceptDevice(peer, open, origin);
        },
        report: (event) => report(session, event),
      });
      // The session may have been closed while the uplink was starting.
      if (this.#session !== session) await session.uplink.close();
      await stream.waitForEnd();
    } finally {
      if (this.#session === session) await this.close();
    }
  }

  /** Makes a pairing code, which replaces any earlier one. */
  createCode(): EngineMessage<'code'> {
    if (!this.#session?.uplink) throw refusals.notServing();
    const { uplink, request } = this.#session;
    return { type: 'code', name: uplink.name, relay: request.relay, code: uplink.mintCode() };
  }

  /** Stops serving, and ends the `belay serve` command too. */
  async stop(): Promise<void> {
    if (!this.#session) throw refusals.notServing();
    this.#session.stream.end();
    await this.close();
  }

  /** Disconnects the remote windows and the relay. Resolves when the closing frames have been sent. */
  async close(): Promise<void> {
    const uplink = this.#session?.uplink;
    this.#session = undefined;
    for (const caller of this.#connections) if (this.#relayed.has(caller)) caller.connection.close();
    await uplink?.close();
  }

  /** Flow control trusts the reader's credit, so only the socket itself shows that a device takes more than it reads. */
  #acceptDevice(peer: Peer, open: OpenPipe, origin: Origin): void {
    const limited: OpenPipe = (listener) =>
      open({
        ...listener,
        frame: (bytes) => {
          if ((this.uplink?.backlog ?? 0) <= MAX_BACKLOG_BYTES) listener.frame(bytes);
          else caller.connection.close(limitRefusals.uplinkFull(MAX_BACKLOG_BYTES));
        },
      });
    const caller: PeerConnection = this.#accept(peer, limited, origin);
    this.#relayed.add(caller);
  }

  #acceptGuest(peer: Peer, open: OpenPipe, machine: string | undefined): void {
    const limited = limitGuestPipe(open, {
      backlog: () => this.uplink?.backlog ?? 0,
      refuse: (why) => caller.connection.close(why),
    });
    const caller: PeerConnection = this.#accept(peer, limited, { folder: '', machine });
    this.#relayed.add(caller);
    this.#options.guests.add(caller);
  }
}

function describe({ request: { relay, dir }, uplink, down }: ServeRun): Serving {
  return { name: uplink?.name ?? '', relay, dir, down };
}

function report(session: ServeRun, event: UplinkEvent): void {
  const { stream } = session;
  if (event.type === 'code-spent') {
    stream.send({ type: 'spent', why: event.why });
  } else if (event.type === 'paired') {
    stream.send({ type: 'paired', device: event.device });
  } else if (event.type === 'down' && event.why.final) {
    stream.end(event.why);
  } else {
    session.down = event.type === 'down' ? event.why.message : undefined;
    stream.send({ type: 'serving', ...describe(session) });
  }
}
