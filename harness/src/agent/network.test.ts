// What the built-in agent does about failing models, proxies and private authorities.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { expect } from 'vitest';
import { listen, PNG, test } from './fixtures.ts';

const failed = (pattern: RegExp): object => ({ status: 'failed', sentence: expect.stringMatching(pattern) });

function bridge(socket: Duplex, port: number): void {
  const far = connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket.on('error', () => far.destroy()).on('close', () => far.destroy());
  socket.pipe(far).pipe(socket);
}

test('a server error is retried', async ({ chat, model }) => {
  model.script('', [{ text: 'Back.', fail: { status: 503, message: 'Overloaded', times: 1 } }]);
  expect(await chat.send('hello')).toEqual({ status: 'done' });
  expect(chat.retries).toEqual([expect.stringContaining('failed with status 503 (Overloaded); trying again in 1 s')]);
});

test('retries are bounded', async ({ chat, model }) => {
  model.script('', [{ fail: { status: 429, retryAfter: 0 } }]);
  expect(await chat.send('hello')).toEqual(failed(/is limiting requests: send a message to try again\.$/));
  expect(model.requests()).toHaveLength(8);
});

test('a Retry-After of an hour is told, not waited for', async ({ chat, model }) => {
  model.script('', [{ fail: { status: 429, retryAfter: 3600 } }]);
  expect(await chat.send('hello')).toEqual(failed(/in 60 minutes\.$/));
});

test('a stop ends the wait before a retry', async ({ chat, model }) => {
  model.script('', [{ fail: { status: 429, retryAfter: 200 } }]);
  const outcome = chat.send('hello');
  await expect.poll(() => chat.retries).toEqual([expect.stringContaining('in 200 s')]);
  chat.stop();
  expect(await outcome).toEqual({ status: 'done' });
});

test('a stalled stream is dropped and retried', async ({ chat }) => {
  let requests = 0;
  const chunk = (choice: object): string => `data: ${JSON.stringify({ choices: [choice] })}\n\n`;
  const server = createServer((_, response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(chunk({ delta: { content: 'Hi' } }));
    if (++requests > 1) response.end(chunk({ delta: {}, finish_reason: 'stop' }));
  });
  chat.settings = {
    BELAY_MODEL_URL: `http://127.0.0.1:${await listen(server)}`,
    BELAY_MODEL: 'm',
    BELAY_MODEL_TIMEOUT: '0.5',
  };
  expect(await chat.send('hello')).toEqual({ status: 'done' });
  expect(chat.retries[0]).toContain('sent nothing for 0.5 s');
});

test('an unknown model is a sentence that names BELAY_MODEL', async ({ chat, model }) => {
  model.script('', [{ fail: { status: 404 } }]);
  expect(await chat.send('hello')).toEqual(failed(/has no model "scripted" .* BELAY_MODEL in the environment/));
});

test('an endpoint that nothing listens on is a sentence at once', async ({ chat }) => {
  const server = createServer();
  const port = await listen(server);
  server.close();
  chat.settings = { BELAY_MODEL_URL: `http://127.0.0.1:${port}/v1`, BELAY_MODEL: 'm' };
  expect(await chat.send('hello')).toEqual(failed(/cannot be reached at \S+ \(ECONNREFUSED\): .* BELAY_MODEL_URL/));
  expect(chat.retries).toEqual([]);
});

test("E4: a provider's complaint is quoted without the key", async ({ chat, model }) => {
  model.script('', [{ fail: { status: 400, message: `Bad\nrequest from ${model.settings.BELAY_MODEL_KEY}.` } }]);
  expect(await chat.send('hello')).toEqual(failed(/refused the request \(Bad request from \[redacted by belay\]\):/));
});

test('a model that refuses images is asked again without them', async ({ chat, model }) => {
  const path = join(chat.workspace, 'a.png');
  writeFileSync(path, PNG);
  model.script('', [{ text: 'Blind.', fail: { status: 400, times: 1 } }]);
  expect(await chat.send('look', [{ path }])).toEqual({ status: 'done' });
  expect(model.requests().map((request) => JSON.stringify(request).includes('image_url'))).toEqual([true, false]);
});

test("T3: model traffic goes through the settings' proxy, and trusts their authority", async ({ chat, model }) => {
  const [key, cert] = [join(chat.home, 'key.pem'), join(chat.home, 'cert.pem')];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=model.test';
  const files = ['-addext', 'subjectAltName=DNS:model.test', '-keyout', key, '-out', cert];
  execFileSync('openssl', [...request.split(' '), ...files], { stdio: 'ignore' });
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  const secure = await listen(createTlsServer(identity, (socket) => bridge(socket, Number(new URL(model.url).port))));
  const tunnels: unknown[] = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    bridge(socket, secure);
  });
  const HTTPS_PROXY = `127.0.0.1:${await listen(proxy)}`;
  model.script('', [{ text: 'Through.' }]);

  chat.settings = { BELAY_MODEL_URL: 'https://model.test/v1', BELAY_MODEL: 'm', HTTPS_PROXY };
  expect(await chat.send('hello')).toEqual(failed(/through the proxy .* NODE_EXTRA_CA_CERTS/));
  chat.settings = { ...chat.settings, NODE_EXTRA_CA_CERTS: cert };
  expect(await chat.send('hello')).toEqual({ status: 'done' });
  expect(tunnels).toEqual(['model.test:443', 'model.test:443']);
});
