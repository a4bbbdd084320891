// The limits that `belay relay` puts on connections that are in no room.
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startRelay } from './server.ts';

const UPGRADE = [
  'GET /v1/otter-lamp-42/window HTTP/1.1',
  'host: 127.0.0.1',
  'connection: upgrade',
  'upgrade: websocket',
  'sec-websocket-version: 13',
  `sec-websocket-key: ${Buffer.alloc(16).toString('base64')}`,
  '\r\n',
].join('\r\n');

test.for([
  { who: 'never ask for anything', says: '', kept: 512 },
  { who: 'are dismissed and never agree to close', says: UPGRADE, kept: 32 },
])('S1: of connections that $who, only the newest $kept are kept', async ({ says, kept }) => {
  const folder = mkdtempSync(join(tmpdir(), 'belay-relay-'));
  const relay = await startRelay({ host: '127.0.0.1', port: 0, folder });
  const sockets: Socket[] = [];
  onTestFinished(async () => {
    for (const socket of sockets) socket.destroy();
    await relay.close();
    rmSync(folder, { recursive: true });
  });
  while (sockets.length < kept + 20) {
    const socket = connect(Number(new URL(relay.url).port), '127.0.0.1').on('error', () => {});
    sockets.push(socket.resume());
    socket.write(says);
    await once(socket, says ? 'data' : 'connect');
  }
  const firstOpen = () => sockets.findIndex(({ destroyed }) => !destroyed);
  await expect.poll(firstOpen, { timeout: 5_000 }).toBe(20);
  expect(sockets.filter(({ destroyed }) => !destroyed)).toHaveLength(kept);
  expect(await (await fetch(relay.url)).text()).toContain('belay relay');
});
