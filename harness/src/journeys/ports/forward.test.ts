// `belay forward`, with real sockets over both transports.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { startFaultProxy } from '../../fault-proxy.ts';
import { HOST } from '../../ssh/hosts.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { until } from '../../until.ts';
import { test } from '../testbed.ts';
import { dial, exchange, findFreePort, startTestServer } from './sockets.ts';

const MIB = 2 ** 20;

async function overRelay(testbed, runtime) {
  const relay = (await testbed.relay()).url;
  const proxy = testbed.own(await startFaultProxy(relay));
  return { ...(await testbed.pair({ runtime, via: { remote: relay, local: proxy.url } })), proxy };
}

async function overSsh(testbed) {
  const [remote, local] = [testbed.machine(), testbed.device()];
  const sshd = testbed.own(await startSshd(remote));
  const proxy = testbed.own(await startFaultProxy(sshd.url));
  sshd.admit(local, { port: Number(new URL(proxy.url).port) });
  return { remote, local, proxy, at: HOST };
}

const ROUTES = [
  { name: 'ssh', host: '::1', connect: overSsh },
  { name: 'the relay', host: '127.0.0.1', connect: (testbed) => overRelay(testbed, 'node') },
  { name: 'the relay on Deno', host: '::1', connect: (testbed) => overRelay(testbed, 'deno') },
];

function listListeners(port) {
  const tables = ['tcp', 'tcp6'].map((name) => readFileSync(`/proc/self/net/${name}`, 'utf8')).join('');
  const hex = port.toString(16).toUpperCase().padStart(4, '0');
  return [...tables.matchAll(new RegExp(`(\\w+):${hex} \\S+ 0A`, 'g'))].map(([, address]) => address);
}

test.for(ROUTES)('P1, P2: a port on $host is forwarded over $name', async ({ host, connect }, { testbed, expect }) => {
  const { local, at, proxy } = await connect(testbed);
  const server = testbed.own(await startTestServer(host));
  const command = local.start(['forward', String(server.port), ...at]);
  // Both machines have this loopback, so the number is taken, though only in one family.
  const port = Number((await command.says(/localhost:(\d+), because \d+ is taken here/))[1]);
  expect(listListeners(port)).toEqual(['0100007F', '00000000000000000000000001000000']);

  // Either side can end its direction first.
  expect(await exchange(port, `c${'x'.repeat(3 * MIB)}`, '::1')).toBe(`${3 * MIB} bytes`);
  const late = dial(port);
  late.resume().write('f');
  await once(late, 'end');
  late.end('after the end');
  await until(() => server.heard.includes('after the end'));

  // Either side's reset arrives as one.
  expect(await exchange(port, 'r')).toBe('ECONNRESET');
  const impatient = dial(port);
  impatient.write('e.');
  await once(impatient, 'data');
  impatient.resetAndDestroy();
  await until(() => server.heard.includes('ECONNRESET'));

  // A reader that has stalled holds back its own server, and none of 300 other connections that are open at once.
  const stalled = dial(port);
  stalled.write('l');
  await until(() => server.flooded > MIB);
  const sockets = Array.from({ length: 300 }, () => dial(port));
  for (const socket of sockets) socket.write('e.');
  await Promise.all(sockets.map((socket) => once(socket, 'data')));
  const texts = sockets.map(() => randomBytes(8_000).toString('hex'));
  const echoes = sockets.map(async (socket, index) => (await socket.end(texts[index]).toArray()).join(''));
  expect(await Promise.all(echoes)).toEqual(texts);
  expect(server.flooded).toBeLessThan(32 * MIB);

  // A drop resets what was open. The listener stays, and a connection waits for the engine to be back.
  stalled.on('error', () => {});
  proxy.refuse();
  proxy.reset();
  await command.says(/Reconnecting to/);
  // A socket that does not read learns of a reset only when it writes.
  await until(() => stalled.errored ?? void stalled.write('.'));
  expect(stalled.errored.code).toBe('ECONNRESET');
  const waiting = dial(port).end('ewaited');
  await once(waiting, 'connect');
  proxy.heal();
  expect((await waiting.toArray()).join('')).toBe('waited');

  server.close();
  expect(await exchange(port, 'e.')).toBe('ECONNRESET');
  await command.says(/Nothing listens on port \d+/);
  command.child.kill('SIGINT');
  expect((await command.done).status).toBe(0);
  expect(listListeners(port)).toEqual([]);
});

test("M4: a paired device's forward is judged by the policy, and gets a receipt", async ({ testbed, expect }) => {
  const { local, remote, at } = await testbed.pair();
  const [server, other] = [testbed.own(await startTestServer('127.0.0.1')), testbed.own(await startTestServer('::1'))];
  await remote.output(['policy', 'add', 'shell_commands', `^belay forward ${other.port}$`]);
  const free = await findFreePort();

  const [denied, taken, bad, nowhere] = await Promise.all([
    local.run(['forward', String(other.port), ...at]),
    local.run(['forward', `${other.port}:${server.port}`, ...at]),
    local.run(['forward', '80:70000', ...at]),
    local.run(['forward', '80']),
    local.start(['forward', `${free}:${server.port}`, ...at]).says(new RegExp(`localhost:${free}\\. `)),
  ]);

  expect(denied).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('shell_commands') });
  expect(taken).toMatchObject({ status: 1, stderr: expect.stringContaining('(it is in use)') });
  expect(bad).toMatchObject({ status: 2, stderr: expect.stringContaining('from 1 to 65535') });
  expect(nowhere).toMatchObject({ status: 2, stderr: expect.stringContaining('--host or --at') });
  expect(await exchange(free, 'ehello')).toBe('hello');
  const receipts = (await remote.output(['replay', '--json'])).trim().split('\n').slice(0, -1).map(JSON.parse);
  expect(receipts.map(({ source, decision }) => `${source} ${decision}`).sort()).toEqual([
    'remote allow',
    'remote allow',
    'remote deny',
  ]);
});
