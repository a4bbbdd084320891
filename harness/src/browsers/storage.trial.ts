// The browser's keys, and what 0.1.1 left in its storage, in real WebKit and Firefox.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from './fixtures.ts';
import { LOG } from './tab.ts';

/** Runs `body` as an async function with the page's database, first creating it as 0.1.1 did if it is missing. */
const withDatabase = (tab, body) =>
  tab.driver.executeScript(`return (async () => {
    const done = (request) => new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
    const opening = indexedDB.open('belay', 1);
    opening.onupgradeneeded = () => {
      for (const name of ['shelf', 'files', 'machines', 'keys', 'vapid']) opening.result.createObjectStore(name);
    };
    const db = await done(opening);
    const store = (name) => db.transaction(name, 'readwrite').objectStore(name);
    try { ${body} } finally { db.close(); }
  })()`);

/** Stores keys as 0.1.1 did. Returns the device's id and whether the keys can be read back. */
const STORE_OWN_KEYS = `
  const generate = async (algorithm, usages) => {
    const pair = await crypto.subtle.generateKey(algorithm, false, usages).catch(() => undefined);
    if (!pair) return generate(algorithm, usages);
    return { ...pair, publicKey: new Uint8Array(await crypto.subtle.exportKey('raw', pair.publicKey)) };
  };
  const keys = { exchange: await generate('X25519', ['deriveBits']), signing: await generate('Ed25519', ['sign', 'verify']) };
  await done(store('keys').add(keys, 'own'));
  return { id: keys.exchange.publicKey.toHex(), readable: (await done(store('keys').get('own'))) !== null };`;

/** An address at the page's origin that does not start the page. */
const sameOriginUrl = (link) => new URL('/icon-192.png', link).href;

test('webkit starts and pairs despite the unreadable key that 0.1.1 left', async ({ visit, expect }) => {
  const { link, tab } = await visit('webkit');
  await tab.open(sameOriginUrl(link));
  expect(await withDatabase(tab, STORE_OWN_KEYS)).toMatchObject({ readable: false });
  await tab.open(link);
  await tab.pair();
  await tab.reload();
  await tab.start();

  // A key that has paired is never replaced, even while it cannot be read.
  await withDatabase(tab, `await done(store('keys').put(null, 'wrapped'))`);
  await tab.reload();
  await tab.shows('cannot read its key');
  expect(await withDatabase(tab, `return done(store('keys').get('wrapped'))`)).toBeNull();
});

test('firefox keeps the key that 0.1.1 stored', async ({ visit, expect }) => {
  const { remote, link, tab } = await visit('firefox');
  await tab.open(sameOriginUrl(link));
  const { id } = await withDatabase(tab, STORE_OWN_KEYS);
  await tab.open(link);
  await tab.pair();
  expect(JSON.stringify(await remote.json(['devices']))).toContain(id);
  expect(await withDatabase(tab, `return done(store('keys').getAllKeys())`)).toEqual(['own']);
});

test('webkit, in a private session, keeps an attachment in pieces and removes them all', async ({
  testbed,
  visit,
  expect,
}) => {
  const { link, tab } = await visit('webkit');
  const rows = () => withDatabase(tab, `return done(store('files').count())`);
  await tab.open(link);
  await tab.pair();
  await tab.start();
  for (const [name, size] of Object.entries({ 'large.bin': 5_000_000, 'empty.txt': 0 })) {
    const path = join(testbed.device().workspace, name);
    writeFileSync(path, Buffer.alloc(size));
    await tab.attach(path);
    await tab.shows(name, '[aria-label=Attached]');
  }
  expect(await rows()).toBe(4);
  await tab.send('read them');
  await tab.shows('Noted.', LOG);
  await expect.poll(rows).toBe(0);
});
