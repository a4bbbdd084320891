// Fetching a pinned package according to the user's npm settings.
import { createHash, pbkdf2 } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { fetchPackage } from './fetch.ts';
import { denoFor, findRipgrepPackage } from './pins.ts';

const BODY = 'a tarball';
const PIN = {
  name: '@deno/x',
  version: '1.2.3',
  integrity: `sha512-${createHash('sha512').update(BODY).digest('base64')}`,
};

async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push([request.url, request.headers.authorization]);
    answer(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { server, requests, host: `127.0.0.1:${server.address().port}` };
}

function userWith(npmrc, env = {}) {
  const HOME = mkdtempSync(join(tmpdir(), 'belay-npm-'));
  onTestFinished(() => rmSync(HOME, { recursive: true }));
  writeFileSync(join(HOME, '.npmrc'), npmrc);
  const cache = join(HOME, 'cache');
  const options = { env: { HOME, ...env }, cache, signal: new AbortController().signal, progress() {} };
  return { cache, fetch: () => fetchPackage(PIN, options) };
}

test('the pins are those of the lock file, and there is no Deno for musl', () => {
  const { packages } = JSON.parse(readFileSync(new URL('../../../../package-lock.json', import.meta.url), 'utf8'));
  const platforms = ['linux', 'darwin'].flatMap((os) => ['x64', 'arm64'].map((cpu) => ({ os, cpu })));
  for (const { name, ...pin } of platforms.flatMap((platform) => [denoFor(platform), findRipgrepPackage(platform)])) {
    expect(packages[`node_modules/${name}`]).toMatchObject(pin);
  }
  expect(denoFor({ os: 'linux', cpu: 'x64', musl: true })).toBeUndefined();
});

test("a package is downloaded once, or again if damaged, and only the user's registry gets the token", async () => {
  const storage = await serve((response) => response.end(BODY));
  const registry = await serve((response) => response.writeHead(302, { location: `http://${storage.host}/b` }).end());
  const lines = [
    `\ufeffregistry=http://${storage.host}/`,
    '; a comment',
    `@deno:registry = "http://${registry.host}/npm"`,
    `//${registry.host}/npm/:_authToken=\${TOKEN}`,
  ];
  const { fetch } = userWith(lines.join('\r\n'), { TOKEN: 'secret' });
  const path = await fetch();
  expect(await fetch()).toBe(path);
  expect(registry.requests).toEqual([['/npm/@deno/x/-/x-1.2.3.tgz', 'Bearer secret']]);
  expect(storage.requests).toEqual([['/b', undefined]]);
  writeFileSync(path, 'damaged');
  expect(readFileSync(await fetch(), 'utf8')).toBe(BODY);
});

test("T3: it goes through npm's proxy, to the registry that the environment names", async () => {
  const registry = await serve((response) => response.end(BODY));
  const proxy = await serve((response) => response.end());
  const tunnels = [];
  proxy.server.on('connect', ({ url }, socket) => {
    tunnels.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(registry.server.address().port, '127.0.0.1')).pipe(socket);
  });
  const npmrc = `registry=http://${proxy.host}\nhttps-proxy=http://${proxy.host}`;
  await userWith(npmrc, { NPM_CONFIG_REGISTRY: `http://${registry.host}` }).fetch();
  expect(tunnels).toEqual([registry.host]);
});

test.for([
  ['not what its makers published', (response) => response.end('something else')],
  ['it answered 404', (response) => response.writeHead(404).end()],
  [
    'could not be fetched',
    (response) => response.writeHead(200, { 'content-length': 99 }).write('a', () => response.destroy()),
  ],
])('a bad download is refused (%s), and nothing is kept', async ([said, answer]) => {
  const { fetch, cache } = userWith(`registry=http://${(await serve(answer)).host}`);
  // While Node's four threads are busy, a file that is opened in the background appears only after the failure.
  const busy = Array.from({ length: 8 }, () => promisify(pbkdf2)('', '', 100_000, 64, 'sha512'));
  await expect(fetch()).rejects.toThrow(said);
  await Promise.all(busy);
  expect(readdirSync(cache)).toEqual([]);
});
