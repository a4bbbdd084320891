// A real Vite dev server, on a machine that accepts no connections, is used from the surface through the relay.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../repo-root.ts';
import { createViteApp, writeMessage } from '../../vite-app.ts';
import { CONNECTED, threeHosts } from '../cluster.ts';
import { startWiretap } from '../wiretap.ts';

/** The surface has no browser, so this does what Vite's client does: it loads the modules, and then each update. */
const CLIENT = String.raw`
const get = async (path) => (await fetch('http://localhost:5173' + path)).text();
const paths = [...(await get('/main.js')).matchAll(/from ["'](\/[^@].*?)["']/g)].map(([, path]) => path);
const modules = await Promise.all(paths.map(get));
const [, token] = /wsToken = "(.+?)"/.exec(await get('/@vite/client'));
new WebSocket('ws://localhost:5173/?token=' + token, 'vite-hmr').onmessage = async ({ data }) => {
  const { type, updates = [] } = JSON.parse(data);
  if (type === 'connected') console.log('loaded', modules.filter((text) => text.includes('export const')).length);
  for (const { acceptedPath, timestamp } of updates) console.log('updated', await get(acceptedPath + '?t=' + timestamp));
};`;

/** Adds the package, and the installed packages that it needs. */
function listPackages(name, found = new Set()) {
  const manifest = join(ROOT, 'node_modules', name, 'package.json');
  if (found.has(name) || !existsSync(manifest)) return found;
  found.add(name);
  const { dependencies, optionalDependencies } = JSON.parse(readFileSync(manifest, 'utf8'));
  for (const each of Object.keys({ ...dependencies, ...optionalDependencies })) listPackages(each, found);
  return found;
}

test('P1, P2, S1: one key opens Vite on the same number, and hot reload crosses the relay', async () => {
  const { engine, model, relay, surface } = await threeHosts();
  const tap = await startWiretap(relay);
  const { name, code } = await engine.serve({ url: tap.url, token: relay.token });
  await Promise.all([
    ...[...listPackages('vite')].map((each) =>
      engine.host.copyFolderIn(join(ROOT, 'node_modules', each), `/opt/vite/node_modules/${each}`),
    ),
    ...Object.entries(createViteApp(5)).map(([path, text]) => engine.host.write(path, text)),
    surface.write('client.mjs', CLIENT),
    surface.run(`echo ${code} | belay ls --at ${name} --relay ${tap.url}`),
  ]);
  const args = { command: 'node /opt/vite/node_modules/vite/bin/vite.js', background: true };
  await model.script('serve', [{ calls: [{ tool: 'bash', args }] }, { text: 'It is running.' }]);
  const listListeners = async () => (await surface.run('ss -Hltn sport = :5173')).match(/\S+:5173/g) ?? [];
  const window = await surface.window(`belay chat --at ${name}`);
  await window.shows(CONNECTED);
  await window.send('serve');
  await window.allow();
  await window.shows('Port 5173 is open on');
  expect(await listListeners()).toEqual([]);

  await window.press('C-p');
  await window.shows('is now http://localhost:5173.');
  expect((await listListeners()).filter((address) => address !== '[::1]:5173')).toEqual(['127.0.0.1:5173']);
  const client = await surface.window('node client.mjs');
  await client.shows('loaded 6');
  await engine.host.write('message.js', writeMessage('a change to reload'));

  await client.shows(/updated .*a change to reload/);
  const traffic = Buffer.concat((await tap.flows()).flatMap(({ messages }) => messages));
  expect(traffic.length, "Vite's client alone is larger").toBeGreaterThan(20_000);
  for (const text of ['a change to reload', 'HTTP/1.1', 'vite-hmr']) expect(traffic.includes(text), text).toBe(false);
});
