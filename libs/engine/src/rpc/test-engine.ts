// A real engine for tests of its requests, with one conversation, and connections to it in memory.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openGuard } from '@belay/guard';
import { Home } from '@belay/home';
import { NoteStore } from '@belay/notes';
import {
  Connection,
  type EngineMessage,
  engineMessages,
  type OpenPipe,
  type Peer,
  type PipeListener,
  PROTOCOL,
  type Request,
  type Stream,
  systemClock,
} from '@belay/wire';
import { expect, onTestFinished } from 'vitest';
import { Engine } from '../engine.ts';
import type { EngineOptions, UplinkRequest } from '../options.ts';
import { Store } from '../store/store.ts';

const build = { version: '1.0.0', time: 0 };
export const HELLO: Omit<Request<'hello'>, 'type'> = { protocol: PROTOCOL, oldest: PROTOCOL, build };
export const CONVERSATION = 'c0ffee';

interface TestEngine {
  readonly engine: Engine;
  readonly store: Store;
  /** Stands for the socket to a relay. */
  readonly uplink: { backlog: number };
  connect(via: Peer['via'], device?: string): Connection;
  /** Shares a conversation for a minute, and lets a guest take the invitation. */
  share(conversation: string): Promise<TestGuest>;
}

interface TestGuest {
  readonly peer: Peer;
  readonly owner: Connection;
  /** Dials as the guest, and says hello with this conversation. */
  greet(named?: string): { readonly connection: Connection; readonly stream: Stream };
  /** Dials as a paired device, through the same relay. */
  dialAsDevice(): Connection;
}

export function startEngine(): TestEngine {
  const userHome = realpathSync(mkdtempSync(join(tmpdir(), 'belay-requests-')));
  const home = new Home({ BELAY_HOME: join(userHome, '.belay') }).prepare();
  const [store, guard, notes] = [Store.open(home.engineStore, systemClock), openGuard(home), new NoteStore(home)];
  const agent: EngineOptions['agent'] = { model: () => 'none', run: async () => ({ status: 'done' }) };
  const invite = (): { link: string; code: string } => ({ link: 'link', code: 'code' });
  const uplink = { name: 'otter-lamp-42', backlog: 0, mintCode: () => '', invite, close: async () => {} };
  let relay: UplinkRequest | undefined;
  const serve: EngineOptions['serve'] = async (request) => {
    relay = request;
    return uplink;
  };
  const options = { store, guard, notes, agent, home, userHome, build, serve, clock: systemClock, machine: 'test' };
  const engine = new Engine({ ...options, settings: () => ({}), log: console.error });
  store.create(CONVERSATION, userHome);
  onTestFinished(async () => {
    await engine.exit('idle');
    store.close();
    guard.close();
    rmSync(userHome, { recursive: true });
  });
  const connect = (via: Peer['via'], id: string = via): Connection =>
    dial((open) => engine.accept({ via, device: { id, name: id } }, open, { folder: userHome }));

  async function share(conversation: string): Promise<TestGuest> {
    const owner = connect('local');
    await waitFor(owner.open({ type: 'hello', ...HELLO }), 'welcome');
    owner.open({ type: 'serve', relay: 'http://127.0.0.1', dir: '.', environment: {} });
    await expect.poll(() => relay).toBeDefined();
    await waitFor(owner.open({ type: 'share', conversation, ms: 60_000 }), 'invitation');
    relay?.guests.admit(store.shares.list()[0]?.id ?? '', 'key', 'reviewer');
    const peer: Peer = { via: 'guest', device: { id: 'key', name: 'reviewer' }, conversation };
    const greet: TestGuest['greet'] = (named = conversation) => {
      const connection = dial((open) => relay?.accept(peer, open));
      const stream = connection.open({ type: 'hello', ...HELLO, open: { mode: 'existing', conversation: named } });
      connection.ping();
      return { connection, stream };
    };
    const device: Peer = { via: 'relay', device: { id: 'phone', name: 'phone' } };
    return { peer, owner, greet, dialAsDevice: () => dial((open) => relay?.accept(device, open)) };
  }
  return { engine, store, uplink, connect, share };
}

function dial(accept: (open: OpenPipe) => void): Connection {
  const listeners: PipeListener[] = [];
  const pipe =
    (side: number): OpenPipe =>
    (listener) => {
      listeners[side] = listener;
      return { send: (frame) => queueMicrotask(() => listeners[1 - side]?.frame(frame)), close: () => {} };
    };
  accept(pipe(0));
  return new Connection(pipe(1), systemClock, { ended: () => {} });
}

export async function waitFor<Type extends EngineMessage['type']>(
  stream: Stream,
  type: Type,
): Promise<EngineMessage<Type>> {
  for await (const message of stream.read(engineMessages)) if (message.type === type) return message as never;
  throw new Error(`The stream ended with no ${type}.`);
}
