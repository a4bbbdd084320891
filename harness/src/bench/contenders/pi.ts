// pi as a contender. It has no remote mode, so it runs standalone, or in tmux where ssh or mosh attaches to it.
import { existsSync, globSync } from 'node:fs';
import { join } from 'node:path';
import type { FaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import { generateTurns } from '../histories.ts';
import { DEBIAN_PEERS, peerProgram } from '../install.ts';
import { MODEL } from '../model/paced-model.ts';
import { type Argv, tmuxCommand } from '../screen/tmux-pane.ts';
import type { Testbed } from '../testbed.ts';
import type { Contender, Setup, SetupOptions } from './contender.ts';
import { jsonLines, peerMachine, put, runOn } from './peer.ts';
import { startUdpProxy } from './udp-proxy.ts';

const PI = peerProgram('pi');
const MOSH = join(DEBIAN_PEERS, 'usr', 'bin', 'mosh');

export const pi: Contender = {
  name: 'pi',
  ours: false,
  isRemote: false,
  singleProcess: true,
  setUp: async (testbed, options) => standalone(testbed, options),
};

export const piOverSsh: Contender = {
  name: 'pi in tmux, ssh -C',
  ours: false,
  isRemote: true,
  singleProcess: true,
  async setUp(testbed, options): Promise<Setup> {
    const { attach, ...setup } = await inTmux(testbed, options);
    return { ...setup, command: ['ssh', '-C', '-t', 'devbox', 'env', 'TERM=tmux-256color', ...attach] };
  },
};

export const piOverMosh: Contender = {
  name: 'pi in tmux, mosh',
  ours: false,
  isRemote: true,
  singleProcess: true,
  async setUp(testbed, options): Promise<Setup> {
    if (!existsSync(MOSH)) throw new Error('mosh could not be installed.');
    const udp = testbed.own(await startUdpProxy());
    const { attach, proxy: login, ...setup } = await inTmux(testbed, options);
    const libraries = `LD_LIBRARY_PATH=${globSync(join(DEBIAN_PEERS, 'usr/lib/*-linux-*')).join(':')}`;
    // mosh passes the server's port to its client, so this wrapper substitutes the proxy's port.
    const viaProxy = `[ "$1" = -c ] || set -- "$1" "$2" ${new URL(udp.url).port}`;
    const client = put(setup.device, 'client', `#!/bin/sh\n${viaProxy}\n${libraries} exec ${MOSH}-client "$@"\n`);
    // Without the timeout, a server whose client was killed would wait for ever.
    const server = `env ${libraries} MOSH_SERVER_NETWORK_TMOUT=40 ${MOSH}-server`;
    const flags = [`--client=${client}`, `--server=${server}`, `--port=${udp.target}`];
    const delay = (roundTripMs: number): void => {
      for (const proxy of [login, udp]) proxy.delay(roundTripMs);
    };
    return {
      ...setup,
      proxy: { ...udp, delay },
      command: [MOSH, ...flags, '--experimental-remote-ip=remote', 'devbox', '--', ...attach],
    };
  },
};

/** Returns a machine on which `command` starts pi with the model at `baseUrl`. */
export function setUpPi(testbed: Testbed, baseUrl: string, contextWindow?: number): Pick<Setup, 'device' | 'command'> {
  const device = peerMachine(testbed, PI, { PI_OFFLINE: '1', PI_TELEMETRY: '0' });
  const bench = { baseUrl, api: 'openai-completions', apiKey: 'none', models: [{ id: MODEL, contextWindow }] };
  put(device, '.pi/agent/models.json', JSON.stringify({ providers: { bench } }));
  return { device, command: [PI, '--model', `bench/${MODEL}`] };
}

function standalone(testbed: Testbed, { model, messages }: SetupOptions): Setup {
  const { device, command } = setUpPi(testbed, model.url);
  const session = messages > 0 ? ['--session', put(device, 'session.jsonl', buildSession(device, messages))] : [];
  return {
    device,
    command: [...command, ...session],
    readyText: MODEL,
    serverPids: async () => [],
  };
}

async function inTmux(testbed: Testbed, options: SetupOptions): Promise<Setup & { proxy: FaultProxy; attach: Argv }> {
  const setup = standalone(testbed, options);
  const [remote, device] = [setup.device, await testbed.machine()];
  const tmux = tmuxCommand(remote);
  const start = ['new-session', '-d', '-x', '100', '-y', '30', '-P', '-F', '#{pid}', ...setup.command];
  const pid = Number(await runOn(remote, [...tmux, ...start]));
  const proxy = await testbed.allowSsh(remote, device);
  testbed.own({ close: async () => void (await runOn(remote, [...tmux, 'kill-server'])) });
  // The outer tmux consumes the first C-b and passes on the second.
  return { ...setup, device, proxy, attach: [...tmux, 'attach'], serverPids: async () => [pid], quitKeys: '\x02\x02d' };
}

function buildSession({ workspace }: Machine, messages: number): string {
  const timestamp = new Date().toISOString();
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
  const origin = { api: 'openai-completions', provider: 'bench', model: MODEL, usage, stopReason: 'stop' };
  const id = (serial: number): string => serial.toString(16).padStart(8, '0');
  const entries = generateTurns(messages)
    .flatMap(({ asked, answered }) => [
      { role: 'user', content: [{ type: 'text', text: asked }] },
      { role: 'assistant', content: [{ type: 'text', text: answered }], ...origin },
    ])
    .map((message, serial) => ({
      type: 'message',
      id: id(serial),
      parentId: serial > 0 ? id(serial - 1) : null,
      timestamp,
      message: { ...message, timestamp: Date.now() },
    }));
  return jsonLines([{ type: 'session', version: 3, id: crypto.randomUUID(), timestamp, cwd: workspace }, ...entries]);
}
