// Codex as a contender, both standalone and as a client of its app server.
import { globSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startFaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import { generateTurns } from '../histories.ts';
import { NPM_PEERS, peerProgram } from '../install.ts';
import { MODEL, startPacedModel } from '../model/paced-model.ts';
import type { Testbed } from '../testbed.ts';
import type { Contender, Setup, SetupOptions } from './contender.ts';
import { jsonLines, peerMachine, put, runOn, serveOn } from './peer.ts';

const CODEX = peerProgram('codex');
const COMPOSER = 'Ask Codex';
const ONLINE_FEATURES = `plugins apps daemon_updates daemon_auto_start in_app_updates api_key_model_discovery
  model_catalog_lookup remote_plugin`.split(/\s+/);
const [MESSAGE_PLACEHOLDER, REPLY_PLACEHOLDER] = ['what-was-asked', 'what-was-answered'];

export const codex: Contender = {
  name: 'Codex',
  ours: false,
  isRemote: false,
  singleProcess: true,
  async setUp(testbed, options): Promise<Setup> {
    const { machine, resume } = await prepare(testbed, options);
    return { device: machine, command: [CODEX, ...resume], readyText: COMPOSER, serverPids: async () => [] };
  },
};

export const codexRemote: Contender = {
  name: 'Codex --remote',
  ours: false,
  isRemote: true,
  async setUp(testbed, options): Promise<Setup> {
    const { machine, resume } = await prepare(testbed, options);
    const { url, pid } = await serveOn(testbed, machine, [CODEX, 'app-server', '--listen', 'ws://127.0.0.1:0']);
    const proxy = testbed.own(await startFaultProxy(url));
    const command = [CODEX, '--remote', proxy.url, ...resume] as const;
    return { device: machine, command, readyText: COMPOSER, proxy, serverPids: async () => [pid] };
  },
};

async function prepare(
  testbed: Testbed,
  { model, messages }: SetupOptions,
): Promise<{ machine: Machine; resume: string[] }> {
  const machine = peerMachine(testbed, CODEX);
  const resume = messages > 0 ? ['resume', await seedSession(testbed, machine, messages)] : [];
  configure(machine, model.url);
  return { machine, resume };
}

/** The `codex` on npm's PATH is a Node script that starts this binary, and would add Node's start-up to each run. */
export const findCodexBinary = (): string =>
  globSync(join(NPM_PEERS, 'node_modules/@openai/*/vendor/*/bin/codex'))[0] ?? '';

export function configure(machine: Machine, url: string): void {
  const config = `model = "${MODEL}"
    model_provider = "bench"
    check_for_update_on_startup = false
    model_providers.bench = { name = "bench", base_url = "${url}", wire_api = "responses" }
    analytics.enabled = false
    feedback.enabled = false
    projects."${machine.workspace}".trust_level = "trusted"
    ${ONLINE_FEATURES.map((feature) => `features.${feature} = false`).join('\n')}`;
  put(machine, '.codex/config.toml', config);
}

/**
 * Creates a long session and returns its id. It runs two real turns, and then appends copies of the second to Codex's
 * rollout file, with the text that every contender gets.
 */
async function seedSession(testbed: Testbed, machine: Machine, messages: number): Promise<string> {
  const model = testbed.own(await startPacedModel(1, () => [REPLY_PLACEHOLDER]));
  configure(machine, model.url);
  const exec = [CODEX, 'exec', '--skip-git-repo-check'] as const;
  await runOn(machine, [...exec, MESSAGE_PLACEHOLDER]);
  const [rollout = ''] = globSync(join(machine.home, '.codex/sessions/**/*.jsonl'));
  const lines = (): string[] => readFileSync(rollout, 'utf8').trimEnd().split('\n');
  const first = lines();
  const { id } = JSON.parse(first[0] ?? '').payload;
  await runOn(machine, [...exec, 'resume', id, MESSAGE_PLACEHOLDER]);
  const real = lines();
  const turn = real.slice(first.length).join('\n');

  const copies = generateTurns(messages).flatMap(({ asked, answered }, index) =>
    turn
      .replace(/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|msg_\d+\b/g, (old) => renumber(old, id, index))
      .replaceAll(`"${MESSAGE_PLACEHOLDER}"`, () => JSON.stringify(asked))
      .replaceAll(`"${REPLY_PLACEHOLDER}"`, () => JSON.stringify(answered))
      .split('\n'),
  );
  writeFileSync(rollout, jsonLines(copies.map((line, at) => ({ ...JSON.parse(line), ordinal: real.length + at }))), {
    flag: 'a',
  });
  return id;
}

/** Every id except the thread's must be unique to its turn. */
function renumber(old: string, thread: string, turn: number): string {
  if (old === thread) return old;
  return old.startsWith('msg_') ? `${old}_${turn}` : old.slice(0, -4) + turn.toString(16).padStart(4, '0');
}
