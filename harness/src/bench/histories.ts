// Long conversations, made by the real engine taking real turns with an agent that answers at once.
import { copyFileSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Agent } from '@belay/agent';
import { newId } from '@belay/conversation';
import { Engine, MIGRATIONS, Store } from '@belay/engine';
import { Database, Home } from '@belay/home';
import { systemClock } from '@belay/wire';
import type { Machine } from '../machine.ts';
import { Prose } from './prose.ts';

export const LENGTHS = [200, 50_000] as const;
export const LAST_WORDS = 'That was the last message.';
const MESSAGE_BYTES = 1024;

export const describeLength = (messages: number): string => `${messages.toLocaleString('en')} messages`;

/** Makes each length once, and hands out copies. */
export class Histories {
  readonly #stores = new Map<number, Promise<string>>();

  async give(machine: Machine, messages: number): Promise<void> {
    const made = this.#stores.get(messages) ?? makeStore(messages);
    this.#stores.set(messages, made);
    const { engineStore } = new Home({ BELAY_HOME: machine.belayHome }).prepare();
    copyFileSync(await made, engineStore);
    const db = new Database(engineStore, MIGRATIONS);
    db.run('UPDATE conversations SET workspace = ?', machine.workspace);
    db.close();
  }
}

async function makeStore(messages: number): Promise<string> {
  const home = new Home({ BELAY_HOME: mkdtempSync(join(tmpdir(), 'belay-history-')) });
  process.once('exit', () => rmSync(home.root, { recursive: true, force: true }));
  const db = new Database(home.engineStore, MIGRATIONS);
  const store = new Store(db, systemClock);
  const prose = new Prose(messages);
  const engine = new Engine({
    store,
    home,
    agent: instantAgent(prose, messages),
    clock: systemClock,
    build: { version: '0.0.0', time: 0 },
    machine: 'bench',
    userHome: home.root,
    settings: () => ({}),
    serve: () => Promise.reject(new Error('This engine only writes history.')),
    log: console.error,
  });
  const { transcript, turns } = engine.conversations.get(store.create(newId(), home.root));
  const device = { id: 'bench', name: 'bench' };
  for (let said = 0; said < messages; said += 2) {
    transcript.commit(() => {
      const body = transcript.clip(prose.markdown(MESSAGE_BYTES, 'What do you make of it?'));
      transcript.set({ queue: [{ id: newId(), device, body }] });
      turns.advance();
    });
    await turns.working;
  }
  await engine.exit('idle');
  store.close();
  return home.engineStore;
}

/** Its steps have the built-in agent's shape, so that a later real turn has a full context to read and send. */
function instantAgent(prose: Prose, messages: number): Agent {
  const origin = { api: 'openai-completions', provider: 'bench', model: 'scripted' };
  let said = 0;
  return {
    model: () => origin.model,
    async run(turn) {
      said += 2;
      const text = prose.markdown(MESSAGE_BYTES, said < messages ? 'Shall I go on?' : LAST_WORDS);
      const data = { id: `call_${said}`, shown: said - 1, origin, content: [{ type: 'text', text }] };
      turn.report({ type: 'text', text });
      turn.report({ type: 'step', data, usage: { context: 50_000, contextLimit: 128_000, cost: 0 } });
      return { status: 'done' };
    },
  };
}
