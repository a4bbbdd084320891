// pi as a contender. It has no remote mode, so it runs standalone, or in tmux where ssh or mosh attaches to it.
import { existsSync, globSync } from 'node:fs';
import { join } from 'node:path';
import type { FaultProxy } from '../../fault-proxy.ts';
import type { Machine } from '../../machine.ts';
import { turnsOf } from '../histories.ts';
import { DEBIAN_PEERS, peerProgram } from '../install.ts';
import { MODEL } from '../paced-model.ts';
import { type Argv, tmuxOn } from '../pane.ts';
import type { Stage } from '../stage.ts';
import { startUdpLink } from '../udp-link.ts';
import type { Contender, Rig, SetUp } from './contender.ts';
import { jsonLines, peerMachine, put, runOn } from './peer.ts';

const PI = peerProgram('pi');
const MOSH = join(DEBIAN_PEERS, 'usr', 'bin', 'mosh');

export const pi: Contender = {
  name: 'pi',
  ours: false,
  remote: false,
  whole: true,
  set: async (stage, setUp) => alone(stage, setUp),
};

export const piOverSsh: Contender = {
  name: 'pi in tmux, ssh -C',
  ours: false,
  remote: true,
  whole: true,
  async set(stage, setUp): Promise<Rig> {
    const { attach, ...rig } = await inTmux(stage, setUp);
    return { ...rig, command: ['ssh', '-C', '-t', 'devbox', 'env', 'TERM=tmux-256color', ...attach] };
  },
};

export const piOverMosh: Contender = {
  name: 'pi in tmux, mosh',
  ours: false,
  remote: true,
  whole: true,
  async set(stage, setUp): Promise<Rig> {
    if (!existsSync(MOSH)) throw new Error('mosh could not be installed.');
    const udp = stage.own(await startUdpLink());
    const { attach, link: login, ...rig } = await inTmux(stage, setUp);
    const libraries = `LD_LIBRARY_PATH=${globSync(join(DEBIAN_PEERS, 'usr/lib/*-linux-*')).join(':')}`;
    // mosh passes the server's port to its client, so this wrapper substitutes the proxy's port.
    const viaLink = `[ "$1" = -c ] || set -- "$1" "$2" ${new URL(udp.url).port}`;
    const client = put(rig.device, 'client', `#!/bin/sh\n${viaLink}\n${libraries} exec ${MOSH}-client "$@"\n`);
    // Without the timeout, a server whose client was killed would wait for ever.
    const server = `env ${libraries} MOSH_SERVER_NETWORK_TMOUT=40 ${MOSH}-server`;
    const flags = [`--client=${client}`, `--server=${server}`, `--port=${udp.target}`];
    const delay = (roundTripMs: number): void => {
      for (const link of [login, udp]) link.delay(roundTripMs);
    };
    return {
      ...rig,
      link: { ...udp, delay },
      command: [MOSH, ...flags, '--experimental-remote-ip=remote', 'devbox', '--', ...attach],
    };
  },
};

function alone(stage: Stage, { model, messages }: SetUp): Rig {
  const device = peerMachine(stage, PI, { PI_OFFLINE: '1', PI_TELEMETRY: '0' });
  const bench = { baseUrl: model.url, api: 'openai-completions', apiKey: 'none', models: [{ id: MODEL }] };
  put(device, '.pi/agent/models.json', JSON.stringify({ providers: { bench } }));
  const session = messages > 0 ? ['--session', put(device, 'session.jsonl', sessionOf(device, messages))] : [];
  return { device, command: [PI, '--model', `bench/${MODEL}`, ...session], composer: MODEL, engine: async () => [] };
}

async function inTmux(stage: Stage, setUp: SetUp): Promise<Rig & { link: FaultProxy; attach: Argv }> {
  const rig = alone(stage, setUp);
  const [far, device] = [rig.device, await stage.machine()];
  const tmux = tmuxOn(far);
  const start = ['new-session', '-d', '-x', '100', '-y', '30', '-P', '-F', '#{pid}', ...rig.command];
  const pid = Number(await runOn(far, [...tmux, ...start]));
  const link = await stage.allowLogin(far, device);
  stage.own({ close: async () => void (await runOn(far, [...tmux, 'kill-server'])) });
  // The outer tmux consumes the first C-b and passes on the second.
  return { ...rig, device, link, attach: [...tmux, 'attach'], engine: async () => [pid], leave: '\x02\x02d' };
}

function sessionOf({ workspace }: Machine, messages: number): string {
  const timestamp = new Date().toISOString();
  const none = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const usage = { ...none, totalTokens: 0, cost: { ...none, total: 0 } };
  const origin = { api: 'openai-completions', provider: 'bench', model: MODEL, usage, stopReason: 'stop' };
  const id = (serial: number): string => serial.toString(16).padStart(8, '0');
  const entries = turnsOf(messages)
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
