// OpenCode as a contender, with its window attached to its server.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { startFaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import { cacheFolder, fill } from '../cache.ts';
import { generateTurns } from '../histories.ts';
import { peerProgram } from '../install.ts';
import { MODEL } from '../model/paced-model.ts';
import type { Testbed } from '../testbed.ts';
import type { Contender, Setup } from './contender.ts';
import { peerMachine, put, runOn, serveOn } from './peer.ts';

const OPENCODE = peerProgram('opencode');
const SESSION = 'ses_000000000001benchbenchbenc';
const DATA = '.local/share/opencode';
const DISABLED = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'AUTOCOMPACT'];

export const opencode: Contender = {
  name: 'OpenCode attach',
  ours: false,
  isRemote: true,
  async setUp(testbed, { model, messages }): Promise<Setup> {
    const machine = offlineMachine(testbed, model.url);
    if (messages > 0) {
      cpSync(await seedOpenCode(testbed, messages), join(machine.home, DATA), { recursive: true });
      const db = new DatabaseSync(join(machine.home, DATA, 'opencode.db'));
      db.prepare('UPDATE session SET directory = ?').run(machine.workspace);
      db.close();
    }
    const { url, pid } = await serveOn(testbed, machine, [OPENCODE, 'serve', '--port', '0']);
    const proxy = testbed.own(await startFaultProxy(url));
    const command = [OPENCODE, 'attach', proxy.url, ...(messages > 0 ? ['--session', SESSION] : [])] as const;
    return { device: machine, command, readyText: 'Ask anything', proxy, serverPids: async () => [pid] };
  },
};

/** Returns a data folder into which OpenCode has imported the conversation that every contender gets. */
export function seedOpenCode(testbed: Testbed, messages: number): Promise<string> {
  const exported = JSON.stringify(buildExport(messages));
  return fill(cacheFolder(`opencode-${messages}`, [OPENCODE, exported]), async (draft) => {
    const machine = offlineMachine(testbed, 'http://127.0.0.1/unused');
    await runOn(machine, [OPENCODE, 'import', put(machine, 'session.json', exported)]);
    cpSync(join(machine.home, DATA), draft, { recursive: true });
  });
}

function offlineMachine(testbed: Testbed, baseURL: string): Machine {
  const bench = { npm: '@ai-sdk/openai-compatible', options: { baseURL }, models: { [MODEL]: {} } };
  return peerMachine(testbed, OPENCODE, {
    ...Object.fromEntries(DISABLED.map((feature) => [`OPENCODE_DISABLE_${feature}`, '1'])),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({ share: 'disabled', model: `bench/${MODEL}`, provider: { bench } }),
    npm_config_offline: 'true',
  });
}

/** Builds the conversation in the format of `opencode export`. */
function buildExport(messages: number): object {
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
    messages: generateTurns(messages).flatMap(({ asked, answered }, turn) => [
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
