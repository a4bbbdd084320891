// The engine's one WebSocket to the relay. It proves ownership of the name, then carries the records of every device.
import {
  CHALLENGE,
  type Connect,
  decodeRecords,
  engineUrl,
  Line,
  MAX_STRANGERS,
  MAX_WINDOWS,
  type Manner,
  READY,
  type SocketEnding,
  type TrunkRecord,
} from '@belay/relay/ends';
import { type Keys, proveName } from '@belay/secure';
import { Alarm, type Bytes, type Clock, type Refusal, relayRefusals } from '@belay/wire';
import type { Caller, Extension } from './device-handler.ts';
import { Packer } from './record-batcher.ts';

/** If nothing arrives for this long after a send, a ping goes out. After as long again, `unresponsive` is called. */
const SILENCE_STEP_MS = 1_500;

export interface TrunkOptions {
  readonly connect: Connect;
  readonly clock: Clock;
  readonly relay: string;
  readonly name: string;
  readonly keys: Keys;
  readonly run: string;
  readonly manner: Manner;
  /** True if an earlier socket has connected to this relay. */
  readonly reached: boolean;
  attend(kind: 'data' | 'stranger', extension: Extension): Caller;
  ready(): void;
  silent(): void;
  /** Called when the relay answers after `unresponsive` was called. */
  recovered(): void;
  ended(why: Refusal, ending: SocketEnding): void;
}

export class Trunk {
  readonly #options: TrunkOptions;
  readonly #line: Line;
  readonly #packer = new Packer((message) => this.#send(message));
  readonly #callers = new Map<number, Caller>();
  readonly #silence: Alarm;
  #stage: 'dialling' | 'proving' | 'ready' = 'dialling';
  #doubt: 'none' | 'pinged' | 'silent' = 'none';

  constructor(options: TrunkOptions) {
    const { connect, clock, relay, name, reached } = options;
    this.#options = options;
    this.#silence = new Alarm(clock, () => this.#stillSilent());
    this.#line = new Line({
      connect,
      clock,
      relay,
      name,
      reached,
      url: engineUrl(relay, name),
      heard: () => this.#heard(),
      message: (message) => (typeof message === 'string' ? this.#signal(message) : this.#receive(message)),
      ended: options.ended,
    });
  }

  /** Flushes queued records, then disconnects every device. */
  close(): Promise<void> {
    this.#packer.flush();
    this.#silence.clear();
    const closing = this.#line.close();
    for (const window of [...this.#callers.keys()]) this.#drop(window);
    return closing;
  }

  #signal(text: string): void {
    if (this.#stage === 'dialling' && text.startsWith(`${CHALLENGE} `)) {
      const { keys, name, manner, run } = this.#options;
      this.#stage = 'proving';
      const nonce = text.slice(CHALLENGE.length + 1);
      void proveName(keys, name, nonce).then((proof) => this.#line.send(`${manner} ${run} ${proof}`));
    } else if (this.#stage === 'proving' && text === READY) {
      this.#stage = 'ready';
      this.#options.ready();
    } else if (this.#stage !== 'ready') {
      this.#line.end({ kind: 'foreign' });
    }
  }

  #receive(message: Bytes): void {
    const records = this.#stage === 'ready' ? decodeRecords(message) : undefined;
    if (!records) this.#line.end(this.#stage === 'ready' ? { kind: 'told', word: 'garbage' } : { kind: 'foreign' });
    for (const record of records ?? []) this.#route(record);
  }

  #route({ kind, window, bytes }: TrunkRecord): void {
    if (kind === 'close') this.#drop(window);
    else (this.#callers.get(window) ?? this.#attend(kind, window))?.receive(bytes);
  }

  #attend(kind: 'data' | 'stranger', window: number): Caller | undefined {
    const hangUp = (): void => this.#packer.add({ kind: 'close', window, bytes: new Uint8Array() });
    // A well-behaved relay enforces these limits itself.
    if (this.#callers.size >= MAX_WINDOWS + MAX_STRANGERS) {
      hangUp();
      return undefined;
    }
    const connected = (): boolean => this.#callers.get(window) === caller;
    const caller: Caller = this.#options.attend(kind, {
      send: (bytes) => {
        if (connected()) this.#packer.add({ kind: 'data', window, bytes });
      },
      hangUp: () => {
        if (connected() && this.#callers.delete(window)) hangUp();
      },
    });
    this.#callers.set(window, caller);
    return caller;
  }

  #drop(window: number): void {
    const caller = this.#callers.get(window);
    this.#callers.delete(window);
    caller?.gone(relayRefusals.hungUp(this.#options.name));
  }

  #send(message: Bytes): void {
    this.#line.send(message);
    if (this.#doubt === 'none') this.#silence.ensure(SILENCE_STEP_MS);
  }

  #stillSilent(): void {
    if (this.#doubt === 'none') {
      this.#doubt = 'pinged';
      this.#line.ping();
      this.#silence.set(SILENCE_STEP_MS);
    } else {
      this.#doubt = 'silent';
      this.#options.silent();
    }
  }

  #heard(): void {
    if (this.#doubt === 'silent') this.#options.recovered();
    this.#doubt = 'none';
    this.#silence.clear();
  }
}
