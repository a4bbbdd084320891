// The engine's one WebSocket to the relay. It proves ownership of the name, then carries the records of every device.
import {
  CHALLENGE,
  type ClaimMode,
  decodeRecords,
  engineUrl,
  MAX_UNPAIRED_WINDOWS,
  MAX_WINDOWS,
  READY,
  type RelayRecord,
  RelaySocket,
  type RelaySocketOptions,
} from '@belay/relay/ends';
import { type Keys, proveName } from '@belay/secure';
import { Alarm, type Bytes, relayRefusals } from '@belay/wire';
import type { DeviceHandler, ReplyChannel } from './device-handler.ts';
import { RecordBatcher } from './record-batcher.ts';

/** If nothing arrives for this long after a send, a ping goes out. After as long again, `unresponsive` is called. */
const RESPONSE_TIMEOUT_MS = 1_500;

interface EngineSocketOptions extends Omit<RelaySocketOptions, 'url' | 'activity' | 'message'> {
  readonly keys: Keys;
  readonly runId: string;
  readonly claimMode: ClaimMode;
  createHandler(kind: 'data' | 'stranger', replies: ReplyChannel): DeviceHandler;
  ready(): void;
  unresponsive(): void;
  /** Called when the relay answers after `unresponsive` was called. */
  recovered(): void;
}

export class EngineSocket {
  readonly #options: EngineSocketOptions;
  readonly #socket: RelaySocket;
  readonly #batcher = new RecordBatcher((message) => this.#send(message));
  readonly #handlers = new Map<number, DeviceHandler>();
  readonly #idleTimer: Alarm;
  #stage: 'dialling' | 'proving' | 'ready' = 'dialling';
  #liveness: 'ok' | 'pinged' | 'unresponsive' = 'ok';

  constructor(options: EngineSocketOptions) {
    this.#options = options;
    this.#idleTimer = new Alarm(options.clock, () => this.#onNoResponse());
    this.#socket = new RelaySocket({
      ...options,
      url: engineUrl(options.relay, options.name),
      activity: () => this.#onActivity(),
      message: (message) => (typeof message === 'string' ? this.#receiveText(message) : this.#receiveRecords(message)),
    });
  }

  get backlog(): number {
    return this.#socket.backlog;
  }

  /** Flushes queued records, then disconnects every device. */
  close(): Promise<void> {
    this.#batcher.flush();
    this.#idleTimer.clear();
    const closing = this.#socket.close();
    for (const window of [...this.#handlers.keys()]) this.#removeHandler(window);
    return closing;
  }

  #receiveText(text: string): void {
    if (this.#stage === 'dialling' && text.startsWith(`${CHALLENGE} `)) {
      const { keys, name, claimMode, runId } = this.#options;
      this.#stage = 'proving';
      const nonce = text.slice(CHALLENGE.length + 1);
      void proveName(keys, name, nonce).then((proof) => this.#socket.send(`${claimMode} ${runId} ${proof}`));
    } else if (this.#stage === 'proving' && text === READY) {
      this.#stage = 'ready';
      this.#options.ready();
    } else if (this.#stage !== 'ready') {
      this.#socket.end({ kind: 'not-a-relay' });
    }
  }

  #receiveRecords(message: Bytes): void {
    const records = this.#stage === 'ready' ? decodeRecords(message) : undefined;
    if (!records)
      this.#socket.end(this.#stage === 'ready' ? { kind: 'relay-message', code: 'garbage' } : { kind: 'not-a-relay' });
    for (const record of records ?? []) this.#route(record);
  }

  #route({ kind, window, bytes }: RelayRecord): void {
    if (kind === 'close') this.#removeHandler(window);
    else (this.#handlers.get(window) ?? this.#addHandler(kind, window))?.receive(bytes);
  }

  #addHandler(kind: 'data' | 'stranger', window: number): DeviceHandler | undefined {
    const sendClose = (): void => this.#batcher.add({ kind: 'close', window, bytes: new Uint8Array() });
    // A well-behaved relay enforces these limits itself.
    if (this.#handlers.size >= MAX_WINDOWS + MAX_UNPAIRED_WINDOWS) {
      sendClose();
      return undefined;
    }
    const connected = (): boolean => this.#handlers.get(window) === handler;
    const handler: DeviceHandler = this.#options.createHandler(kind, {
      send: (bytes) => {
        if (connected()) this.#batcher.add({ kind: 'data', window, bytes });
      },
      close: () => {
        if (connected() && this.#handlers.delete(window)) sendClose();
      },
    });
    this.#handlers.set(window, handler);
    return handler;
  }

  #removeHandler(window: number): void {
    const handler = this.#handlers.get(window);
    this.#handlers.delete(window);
    handler?.disconnected(relayRefusals.hungUp(this.#options.name));
  }

  #send(message: Bytes): void {
    this.#socket.send(message);
    if (this.#liveness === 'ok') this.#idleTimer.ensure(RESPONSE_TIMEOUT_MS);
  }

  #onNoResponse(): void {
    if (this.#liveness === 'ok') {
      this.#liveness = 'pinged';
      this.#socket.ping();
      this.#idleTimer.set(RESPONSE_TIMEOUT_MS);
    } else {
      this.#liveness = 'unresponsive';
      this.#options.unresponsive();
    }
  }

  #onActivity(): void {
    if (this.#liveness === 'unresponsive') this.#options.recovered();
    this.#liveness = 'ok';
    this.#idleTimer.clear();
  }
}
