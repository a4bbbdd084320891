// OpenCode as a contender, with its window attached to its server.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { startFaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import { cacheFolder, fill } from '../cache.ts';
import { turnsOf } from '../histories.ts';
import { peerProgram } from '../install.ts';
import { MODEL } from '../paced-model.ts';
import type { Stage } from '../stage.ts';
import type { Contender, Rig } from './contender.ts';
import { peerMachine, put, runOn, serveOn } from './peer.ts';

const OPENCODE = peerProgram('opencode');
const SESSION = 'ses_000000000001benchbenchbenc';
const DATA = '.local/share/opencode';
const DISABLED = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'AUTOCOMPACT'];

export const opencode: Contender = {
  name: 'OpenCode attach',
  ours: false,
  remote: true,
  async set(stage, { model, messages }): Promise<Rig> {
    const machine = offline(stage, model.url);
    if (messages > 0) {
      cpSync(await seedOpenCode(stage, messages), join(machine.home, DATA), { recursive: true });
      const db = new DatabaseSync(join(machine.home, DATA, 'opencode.db'));
      db.prepare('UPDATE session SET directory = ?').run(machine.workspace);
      db.close();
    }
    const { url, pid } = await serveOn(stage, machine, [OPENCODE, 'serve', '--port', '0']);
    const link = stage.own(await startFaultProxy(url));
    const command = [OPENCODE, 'attach', link.url, ...(messages > 0 ? ['--session', SESSION] : [])] as const;
    return { device: machine, command, composer: 'Ask anything', link, engine: async () => [pid] };
  },
};

/** Returns a data folder into which OpenCode has imported the conversation that every contender gets. */
export function seedOpenCode(stage: Stage, messages: number): Promise<string> {
  const exported = JSON.stringify(exportOf(messages));
  return fill(cacheFolder(`opencode-${messages}`, [OPENCODE, exported]), async (draft) => {
    const machine = offline(stage, 'http://127.0.0.1/unused');
    await runOn(machine, [OPENCODE, 'import', put(machine, 'session.json', exported)]);
    cpSync(join(machine.home, DATA), draft, { recursive: true });
  });
}

function offline(stage: Stage, baseURL: string): Machine {
  const bench = { npm: '@ai-sdk/openai-compatible', options: { baseURL }, models: { [MODEL]: {} } };
  return peerMachine(stage, OPENCODE, {
    ...Object.fromEntries(DISABLED.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ share: 'disabled', model: `bench/${MODEL}`, provider: { bench } }),
    npm_config_offline: 'true',
  });
}

/** Builds the conversation in the format of `opencode export`. */
function exportOf(messages: number): object {
  const began = Date.UTC(2026, 0, 1);
  const model = { providerID: 'bench', modelID: MODEL };
  const id = (kind: string, serial: number): string => `${kind}_${String(serial).padStart(12, '0')}benchbenchbenc`;
  const message = (serial: number, text: string, info: object): object => ({
    info: { id: id('msg', serial), sessionID: SESSION, agent: 'build', ...info },
    parts: [{ id: id('prt', serial), sessionID: SESSION, messageID: id('msg', serial), type: 'text', text }],
  });
  const time = { created: began, updated: began };
  return {
    info: { id: SESSION, slug: 'bench', projectID: 'global', directory: '/', title: 'Bench', version: '1', time },
    messages: turnsOf(messages).flatMap(({ asked, answered }, turn) => [
      message(2 * turn, asked, { role: 'user', model, time: { created: began + 3 * turn } }),
      message(2 * turn + 1, answered, {
        role: 'assistant',
        ...model,
        time: { created: began + 3 * turn + 1, completed: began + 3 * turn + 2 },
        parentID: id('msg', 2 * turn),
        mode: 'build',
        path: { cwd: '/', root: '/' },
        cost: 0,
        tokens: { input: 0, output: 0, reasoning: 0, cache: { read: 0, write: 0 } },
        finish: 'stop',
      }),
    ]),
  };
}
