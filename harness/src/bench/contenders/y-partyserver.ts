// y-partyserver in the broadcast comparisons, on the same workerd as belay's relay. One client writes each token into a
// shared text, and the others read it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { build } from 'esbuild';
import { WebSocket } from 'ws';
import * as Y from 'yjs';
import { startFaultProxy } from '../../fault-proxy.ts';
import { Command } from '../../machine.ts';
import { NPM_PEERS } from '../install.ts';
import { startPacedModel } from '../model/paced-model.ts';
import { generateReply, type Reply, TOKENS_PER_SECOND, WARM_UP_TOKENS } from '../model/reply.ts';
import type { Testbed } from '../testbed.ts';
import { Arrivals, type Broadcast, type BroadcastContender, tokenDelays } from './broadcast.ts';

const WORKER = `
import { routePartykitRequest } from 'partyserver';
export { YServer } from 'y-partyserver';
export default { fetch: (request, env) => routePartykitRequest(request, env) };`;

const CONFIG = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [(name = "party", worker = (
    modules = [(name = "worker.js", esModule = embed "worker.js")],
    compatibilityDate = "2026-12-01",
    bindings = [(name = "main", durableObjectNamespace = "YServer")],
    durableObjectNamespaces = [(className = "YServer", uniqueKey = "rooms")],
    durableObjectStorage = (inMemory = void),
  ))],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "party")],
);`;

/** The first two bytes of a y-protocols update message. The update's length follows as a varint. */
const [SYNC, UPDATE] = [0, 2];

/**
 * y-partyserver is given every advantage. It stores nothing and does not hibernate, its clients send no awareness
 * messages, and its sockets are compressed when bytes are measured but not when CPU is.
 */
export const yPartyServer: BroadcastContender = {
  name: 'y-partyserver',
  ours: false,
  async connect(testbed, { windows, metered }): Promise<Broadcast> {
    let reply = generateReply(testbed.seed, 0, WARM_UP_TOKENS);
    const model = testbed.own(await startPacedModel(TOKENS_PER_SECOND, () => reply.tokens));
    const { url, pid } = await startServer(testbed);
    const proxy = metered ? testbed.own(await startFaultProxy(url)) : undefined;
    // The writer plays the part of belay's engine, so it also connects through a proxy of its own.
    const writer = await connectClient(testbed, testbed.own(await startFaultProxy(url)).url);
    const readers = await Promise.all(
      Array.from({ length: windows }, () => connectClient(testbed, proxy?.url ?? url, metered)),
    );
    let turns = 0;

    async function play(next: Reply): Promise<number[]> {
      reply = next;
      const name = `reply ${turns++}`;
      const arrivals = readers.map((doc) => {
        const [text, arrived] = [doc.getText(name), new Arrivals(next)];
        text.observe(() => arrived.recordLength(text.length));
        return arrived;
      });
      const text = writer.getText(name);
      for await (const token of streamTokens(model.url)) text.insert(text.length, token);
      return tokenDelays(arrivals, () => model.sentAt);
    }
    await play(reply);
    return { relayPid: pid, proxy, play };
  },
};

async function startServer(testbed: Testbed): Promise<{ url: string; pid: number }> {
  if (!existsSync(NPM_PEERS)) throw new Error('y-partyserver could not be installed.');
  const { root } = await testbed.machine();
  await build({
    stdin: { contents: WORKER, resolveDir: NPM_PEERS },
    outfile: join(root, 'worker.js'),
    bundle: true,
    format: 'esm',
    external: ['cloudflare:*'],
  });
  writeFileSync(join(root, 'config.capnp'), CONFIG);
  const workerd = createRequire(import.meta.url)('workerd').default;
  const command = new Command(spawn(workerd, ['serve', join(root, 'config.capnp'), '--control-fd=1']));
  testbed.own({ close: async () => void (command.child.kill('SIGKILL') && (await command.done)) });
  const [, port] = await command.says(/"port":(\d+)/);
  return { url: `http://127.0.0.1:${port}`, pid: Number(command.child.pid) };
}

async function connectClient(testbed: Testbed, url: string, perMessageDeflate = false): Promise<Y.Doc> {
  const doc = new Y.Doc();
  const socket = new WebSocket(`${url}/parties/main/bench`, { perMessageDeflate }).on('error', () => {});
  socket.on('message', (message: Buffer) => {
    if (message[0] !== SYNC || message[1] !== UPDATE) return;
    const lengthEnds = message.findIndex((byte, at) => at >= 2 && byte < 0x80);
    Y.applyUpdate(doc, message.subarray(lengthEnds + 1), socket);
  });
  doc.on('update', (update: Uint8Array, origin: unknown) => {
    // One token's update is short enough for its length to fit in one byte.
    if (origin !== socket) socket.send(Uint8Array.of(SYNC, UPDATE, update.length, ...update));
  });
  await once(socket, 'open');
  if (perMessageDeflate && !socket.extensions) throw new Error('workerd did not agree to compress.');
  testbed.own({ close: async () => socket.terminate() });
  return doc;
}

async function* streamTokens(model: string): AsyncGenerator<string> {
  const { body } = await fetch(`${model}/chat/completions`, { method: 'POST', body: '{"tools":[{}]}' });
  for await (const line of createInterface(Readable.from(body ?? []))) {
    const token = line.startsWith('data: {') && JSON.parse(line.slice('data: '.length)).choices[0].delta.content;
    if (token) yield token;
  }
}
