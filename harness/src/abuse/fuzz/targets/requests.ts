// An engine answers any request from a paired device, or refuses it: none is a fault of its own, and none hangs.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hashOf, newId, toBytes } from '@belay/conversation';
import { Engine, Store } from '@belay/engine';
import { openGuard } from '@belay/guard';
import { Home } from '@belay/home';
import { NoteStore } from '@belay/notes';
import {
  Connection,
  engineMessages,
  type Message,
  type Peer,
  PROTOCOL,
  Refusal,
  refusals,
  systemClock,
} from '@belay/wire';
import { shortLink } from '../short-link.ts';
import type { Attempt, Target } from '../target.ts';

const BUILD = { version: '1.0.0', time: 0 };
const HELLO = { type: 'hello', protocol: PROTOCOL, oldest: 1, build: BUILD };
const PEER: Peer = { via: 'relay', device: { id: 'device', name: 'device' } };
const CONVERSATION = 'c0ffee';

export const target: Target = async (scratch): Promise<Attempt> => {
  const workspace = join(scratch, 'app');
  mkdirSync(workspace);
  writeFileSync(join(workspace, 'a.txt'), 'text');
  const faults: unknown[] = [];
  const engine = startEngine(scratch, (error) => faults.push(error));
  engine.options.store.create(CONVERSATION, workspace);

  return async (mangler): Promise<string> => {
    const { type, ...fields } = mangler.oneOf(goodRequests());
    const link = shortLink((open) => engine.accept(PEER, open, { folder: workspace }));
    const connection = new Connection(link, systemClock, { ended: () => {} });
    connection.open(HELLO);
    const stream = connection.open<Message>({ ...mangler.fields(fields), type });
    stream.send({ type: 'chunk', data: toBytes('text') });
    const outcome = await stream.next(engineMessages).then(
      () => 'answered',
      (error: unknown) => (error instanceof Refusal ? 'refused' : Promise.reject(error)),
    );
    connection.close();
    assert.deepEqual(faults.splice(0), [], type);
    return outcome;
  };
};

function goodRequests(): (Message & Record<string, unknown>)[] {
  const [conversation, hash, path] = [CONVERSATION, hashOf(toBytes('text')), 'a.txt'];
  return [
    { type: 'open', mode: 'latest', conversation, dir: '.', vector: '010203' },
    { type: 'open', mode: 'new', conversation: newId(), dir: '.' },
    { type: 'open', mode: 'existing', conversation },
    { type: 'blob', conversation, hash },
    { type: 'upload', conversation, name: path, size: 4, hash },
    { type: 'list', dir: '.' },
    { type: 'export', conversation, dir: '.' },
    { type: 'stat', conversation, paths: [path, '.'] },
    { type: 'find', conversation, path },
    { type: 'folder', conversation, path: '.', after: 'a', match: 'a' },
    { type: 'download', conversation, path, held: { size: 4, hash }, most: 2 },
    { type: 'note', id: crypto.randomUUID(), label: 'a', written: 1, replyTo: crypto.randomUUID() },
  ];
}

function startEngine(userHome: string, log: (error: unknown) => void): Engine {
  const home = new Home({ BELAY_HOME: join(userHome, '.belay') }).prepare();
  return new Engine({
    store: Store.open(home.engineStore, systemClock),
    guard: openGuard(home),
    notes: new NoteStore(home),
    agent: { model: () => 'none', run: async () => ({ status: 'done' }) },
    clock: systemClock,
    build: BUILD,
    machine: 'far',
    home,
    userHome,
    settings: () => ({}),
    serve: () => Promise.reject(refusals.notServing()),
    log,
  });
}
