// The loopback server's checks of token, Host and Origin, for both kinds of client.
import { once } from 'node:events';
import { type RequestOptions, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startLoopbackServer } from './loopback-server.ts';

const TOKEN = 'secret-token';

async function start(client) {
  const { server } = await startLoopbackServer({
    port: 0,
    token: TOKEN,
    client,
    async handle(_, response, path) {
      if (path === '/throws') throw new Error('a private reason');
      if (path === '/unknown') return false;
      response.end(path);
      return true;
    },
  });
  onTestFinished(() => server.close().closeAllConnections());
  const { address, port } = server.address() as AddressInfo;

  async function send({
    token = TOKEN,
    path = '/page?a=b',
    headers = {},
    ...options
  }: RequestOptions & { token?: string } = {}) {
    const target =
      client === 'browser'
        ? { path: `/${token}${path}`, headers }
        : { path, headers: { authorization: `Bearer ${token}`, ...headers } };
    const [response] = await once(request({ host: '127.0.0.1', port, ...target, ...options }).end(), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  return { address, port, send };
}

describe.for(['browser', 'program'])('for a %s', (client) => {
  test('S6: the server listens only on loopback, and gives the handler the path without the token', async () => {
    const { address, port, send } = await start(client);
    expect(address).toBe('127.0.0.1');
    expect(await send()).toMatchObject({ status: 200, body: '/page?a=b' });
    expect((await send({ method: 'PUT', headers: { origin: `http://127.0.0.1:${port}` } })).status).toBe(200);
  });

  test('S6: every refusal is the same 404', async () => {
    const { port, send } = await start(client);
    const refused = await Promise.all([
      ...['', TOKEN.slice(0, -1), `${TOKEN}x`].map((token) => send({ token })),
      ...[`rebound.test:${port}`, '127.0.0.1:1'].map((host) => send({ headers: { host } })),
      ...['http://page.test', 'null', 'http://127.0.0.1:1'].map((origin) => send({ headers: { origin } })),
      ...['/throws', '/unknown'].map((path) => send({ path })),
      send({ setHost: false }),
      send({ token: 'wrong', headers: { expect: 'something' } }),
    ]);
    expect(refused).toEqual(refused.map(() => ({ ...refused[0], status: 404 })));
  });
});

test.for([
  ['browser', 404],
  ['program', 200],
])('S6: a %s that uses localhost, or writes without an Origin, gets %i', async ([client, status]) => {
  const { port, send } = await start(client);
  expect((await send({ headers: { host: `localhost:${port}` } })).status).toBe(status);
  expect((await send({ method: 'PUT' })).status).toBe(status);
});
