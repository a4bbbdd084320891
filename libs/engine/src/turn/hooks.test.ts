// Tests how a turn runs a list of hooks.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { openGuard } from '@belay/guard';
import { Home } from '@belay/home';
import { systemClock } from '@belay/wire';
import { expect, onTestFinished, test } from 'vitest';
import { Conversation } from '../conversation/conversation.ts';
import { Store } from '../store/store.ts';

/** Runs one turn in which the agent does `work`, and returns the transcript's entries. */
async function runTurn(hooks, work) {
  const userHome = mkdtempSync(join(tmpdir(), 'belay-hooks-'));
  const home = new Home({ BELAY_HOME: join(userHome, '.belay') }).prepare();
  const [store, guard] = [Store.open(home.engineStore, systemClock), openGuard(home)];
  onTestFinished(() => {
    store.close();
    guard.close();
    rmSync(userHome, { recursive: true });
  });
  const agent = { model: () => 'none', run: (turn) => work(turn).then(() => ({ status: 'done' })) };
  const options = { store, guard, home, userHome, agent, hooks, clock: systemClock, settings: () => ({}) };
  const owner = { mayStartTurn: () => true, changed() {} };
  const conversation = new Conversation(options, store.create('c', userHome), owner);
  conversation.queue.add({ id: 'm', text: 'Hello' }, { id: 'local', name: 'test' });
  conversation.turns.advance();
  await conversation.turns.agentFinished;
  await conversation.unload();
  return conversation.transcript.since(0);
}

test('hooks run in order and never overlap, and one that fails is a notice that stops no other', async () => {
  const log = [];
  const logging = (name) => async () => {
    log.push(`${name} starts`);
    await setImmediate();
    log.push(`${name} ends`);
  };
  const hooks = [
    { beforeChange: logging('a'), afterChange: () => Promise.reject(new Error('Broken.')) },
    { beforeChange: logging('b'), afterChange: logging('c') },
    { afterTurn: logging('d') },
  ];
  const entries = await runTurn(hooks, (turn) => Promise.all([turn.beforeChange(), turn.afterChange()]));
  expect(log).toEqual(['a', 'b', 'c', 'd'].flatMap((name) => [`${name} starts`, `${name} ends`]));
  expect(entries.slice(1)).toMatchObject([
    { kind: 'notice', sentence: 'Broken.' },
    { kind: 'end', outcome: 'done' },
  ]);
});

test('W1: if a hook cannot keep a write, the write fails and the hooks before it are cancelled', async () => {
  const cancelled = [];
  const keeping = (name) => ({ keep: async () => ({ cancel: () => cancelled.push(name) }) });
  const hooks = [keeping('a'), {}, { keep: () => Promise.reject(new Error('No room.')) }, keeping('b')];
  const entries = await runTurn(hooks, (turn) => turn.keep({ path: 'a', after: new Uint8Array() }));
  expect(cancelled).toEqual(['a']);
  expect(entries.at(-1)).toMatchObject({ kind: 'end', outcome: 'failed', sentence: 'No room.' });
});
