// Opening files from a remote machine: links, local copies, /files, and the loopback server behind them.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { startFaultProxy } from '../../fault-proxy.ts';
import { pairOverSsh } from '../../ssh/hosts.ts';
import { until } from '../../until.ts';
import { browseAddress, giveViewer, linksIn } from '../../viewer.ts';
import { bash, open, type Testbed, talk, test } from '../testbed.ts';

const MIB = 1024 * 1024;

function sides({ remote, local, at, name }) {
  const there = (path) => join(remote.workspace, path);
  const here = (path) => join(local.belayHome, 'files', name, remote.workspace, path);
  return {
    remote,
    local,
    name,
    there,
    here,
    opened: giveViewer(local),
    window: () => open(local, at, { columns: 240 }),
  };
}

async function setUp(testbed: Testbed, runtime?) {
  const { url } = await testbed.relay();
  const link = testbed.own(await startFaultProxy(url));
  return { link, ...sides(await testbed.pair({ runtime, via: { remote: url, local: link.url } })) };
}

const ROUTES = {
  'over ssh': async (testbed) =>
    sides({ ...(await pairOverSsh(testbed)), at: ['--host', 'devbox:app'], name: 'devbox' }),
  'through the relay, on Deno': (testbed) => setUp(testbed, 'deno'),
};

const click = async (address) => (await fetch(address)).text();

for (const [route, setUpRoute] of Object.entries(ROUTES)) {
  test.concurrent(`${route}, a confirmed path is a link that opens a fresh read-only copy`, async ({
    testbed,
    expect,
  }) => {
    const { there, here, opened, window: openWindow } = await setUpRoute(testbed);
    mkdirSync(there('my docs'));
    writeFileSync(there('my docs/old.txt'), 'old');
    writeFileSync(there('tool'), 'echo hello', { mode: 0o755 });
    testbed.model.script('work', [
      { calls: [{ tool: 'write', args: { path: 'out/報告.md', content: 'first' } }] },
      { text: 'See out/報告.md:1, `my docs/old.txt` and `tool` in `out`, not ghost.txt or /etc/passwd. Done.' },
    ]);
    const window = await openWindow();
    await talk(window, 'work', 'Done.');
    await until(() => linksIn(window).tool && existsSync(here('out/報告.md')));
    const links = linksIn(window);
    expect(Object.keys(links)).toEqual(['out/報告.md', 'out/報告.md:1', 'my docs/old.txt', 'tool', 'out']);
    expect([existsSync(here('my docs/old.txt')), opened()]).toEqual([false, []]);

    expect(await click(links['out/報告.md:1'])).toContain('Opened a read-only copy');
    expect([readFileSync(here('out/報告.md'), 'utf8'), statSync(here('out/報告.md')).mode & 0o777]).toEqual([
      'first',
      0o400,
    ]);
    for (const content of ['other', 'other, and more', '']) {
      writeFileSync(there('out/報告.md'), content);
      await click(links['out/報告.md']);
      expect(readFileSync(here('out/報告.md'), 'utf8')).toBe(content);
    }
    expect(opened()).toEqual(Array(4).fill(here('out/報告.md')));

    expect(await click(links.tool)).toContain('shown in its folder and not opened');
    expect(opened().at(-1)).toBe(process.platform === 'darwin' ? here('tool') : dirname(here('tool')));
    expect(await click(links.out)).toContain('<b>報告.md</b>');

    writeFileSync(there('at 12:30'), '');
    for (const [typed, path] of Object.entries({ 'my docs/old.txt:7': 'my docs/old.txt', 'at 12:30': 'at 12:30' })) {
      await window.send(`/files ${typed}`);
      await window.shows(here(path));
    }

    await window.send('/quit');
    await window.exited;
    await expect(click(links.tool)).rejects.toThrow('fetch failed');
  });
}

test.concurrent('S6: a file that may not be fetched gives an error, and every unauthorised request gets a 404', async ({
  testbed,
  expect,
}) => {
  const { remote, local, name, there, opened, window: openWindow } = await setUp(testbed);
  writeFileSync(join(remote.root, 'x'), 'outside');
  writeFileSync(there('fine.txt'), 'fine');
  symlinkSync(join(remote.root, 'x'), there('out'));
  execFileSync('mkfifo', [there('pipe')]);
  writeFileSync(there('huge'), '');
  truncateSync(there('huge'), 1024 * MIB + 1);
  const window = await openWindow();
  for (const sentence of [
    '/etc/passwd leads outside',
    '../../x leads outside',
    '../../nothing leads outside',
    'out leads outside',
    '~/.belay/keys.json leads outside',
    'pipe is a device, a pipe or a socket',
    'huge is over the limit of 1 GiB',
  ]) {
    await window.send(`/files ${sentence.split(' ')[0]}`);
    await window.shows(sentence);
  }
  await window.send('/files ghost');
  await window.shows(`There is no ghost on ${name}`);
  expect(opened()).toEqual([]);
  expect(readdirSync(join(local.belayHome, 'files')).filter((entry) => !entry.startsWith('.'))).toEqual([]);

  const address = await browseAddress(window);
  expect(opened()).toEqual([address]);
  const { origin, port } = new URL(address);
  const ask = async (url, options = {}) => {
    const [response] = await once(request(url, options).end(), 'response');
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  };
  const file = `${address}bytes?path=fine.txt`;
  const allowed = await ask(file, { headers: { origin } });
  expect(allowed).toMatchObject({ status: 200, body: 'fine' });
  const refused = await Promise.all([
    ask(`${origin}/`),
    ask(`${origin}/${'a'.repeat(22)}/bytes?path=fine.txt`),
    ask(file, { headers: { host: `example.test:${port}` } }),
    ask(file, { setHost: false }),
    ask(file, { headers: { origin: 'http://example.test' } }),
    ask(file, { headers: { origin: 'null' } }),
    ask(file, { method: 'OPTIONS', headers: { origin } }),
    ask(`${address}upload?name=a`, { method: 'PUT' }),
    ask(`${address}constructor`),
    ...['/etc/passwd', 'out', 'pipe', 'huge', 'ghost', '.', '%00'].map((path) => ask(`${address}bytes?path=${path}`)),
  ]);
  expect(refused).toEqual(refused.map(() => ({ ...refused[0], status: 404 })));
  expect(Object.keys({ ...allowed.headers, ...refused[0].headers }).join()).not.toContain('access-control');
});

test.concurrent('a download resumes after a drop and a killed window, is not repeated, and opens offline', async ({
  testbed,
  expect,
}) => {
  const { link, local, there, here, opened, window: openWindow } = await setUp(testbed);
  const bytes = randomBytes(6 * MIB);
  writeFileSync(there('big.pdf'), bytes);
  const folder = join(local.belayHome, 'files', '.arriving');
  const arrived = () =>
    (existsSync(folder) ? readdirSync(folder) : []).map((name) => statSync(join(folder, name)).size)[0];
  const first = await openWindow();
  link.limit(16_000_000);
  await first.send('/files big.pdf');
  await until(() => arrived() > MIB);
  link.reset();
  await until(() => arrived() > 2 * MIB);
  await first.kill();
  link.heal();

  const second = await openWindow();
  await second.send('/files big.pdf');
  await second.shows(`Opened a read-only copy: ${here('big.pdf')}`);
  expect(readFileSync(here('big.pdf')).equals(bytes)).toBe(true);
  renameSync(there('big.pdf'), there('moved.pdf'));
  second.type('/files mov\t');
  await second.shows('› /files moved.pdf');
  second.type('\r');
  await second.shows(here('moved.pdf'));
  expect(statSync(here('moved.pdf')).ino).toBe(statSync(here('big.pdf')).ino);
  expect(link.bytes.down).toBeLessThan(7.9 * MIB);

  link.refuse();
  link.reset();
  await second.shows('reconnecting to');
  await second.send('/files moved.pdf');
  await second.shows('may be out of date');
  expect(opened()).toEqual(['big.pdf', 'moved.pdf', 'moved.pdf'].map(here));
});

test.concurrent('locally links are plain file://, and /files says that the paths are already yours', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  testbed.model.script('plot', [bash('echo 1 > "a #1.txt"'), { text: 'It is `a #1.txt`, not b.txt. Done.' }]);
  await machine.run(['--yes', '--once', 'plot']);
  const window = await open(machine);
  await until(() => linksIn(window)['a #1.txt']);
  expect(linksIn(window)).toEqual({ 'a #1.txt': pathToFileURL(join(machine.workspace, 'a #1.txt')).href });
  await window.send('/files');
  await window.shows('already yours');
  expect(existsSync(join(machine.belayHome, 'files'))).toBe(false);
});
