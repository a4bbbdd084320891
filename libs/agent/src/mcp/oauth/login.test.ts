import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { logIn } from './login.ts';

test('a login to a site that answers every address with a web page says so', async () => {
  const server = createServer((_, response) => {
    response.writeHead(200, { 'content-type': 'text/html', connection: 'close' }).end('<!doctype html><p>Ropes');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const serverUrl = `http://127.0.0.1:${server.address().port}/docs`;
  await expect(logIn({ serverUrl, headers: {}, redirectUrl: serverUrl, settings: {} })).rejects.toThrow(
    'it answered with a web page',
  );
});
