// The ports of a conversation's jobs, in remote windows.
import { once } from 'node:events';
import { join } from 'node:path';
import { startBrowser } from '../../browser.ts';
import { ROOT } from '../../repo-root.ts';
import { HOST } from '../../ssh/hosts.ts';
import { startSshd } from '../../ssh/sshd.ts';
import { until } from '../../until.ts';
import { createViteApp, VITE, writeMessage } from '../../vite-app.ts';
import { put, sandboxed, toStep } from '../sandbox/fixtures.ts';
import { open, talk, test } from '../testbed.ts';
import { dial, exchange, findFreePort, startTestServer } from './sockets.ts';

const [CTRL_N, CTRL_P, CTRL_Z] = ['\x0e', '\x10', '\x1a'];
const echo = (port) =>
  `${process.execPath} -e "net.createServer((s) => s.on('error', () => {}).pipe(s)).listen(${port}, '::1')"`;

function scriptJob(testbed, message, command, reply) {
  testbed.model.script(message, [toStep({ command, background: true }), { text: reply }]);
}

const findOpened = async (window) => Number((await until(() => /· localhost:(\d+) ·/.exec(window.text)))[1]);
const untilClosed = (port) => until(async () => (await exchange(port, '.')) === 'ECONNREFUSED');

test('P1, P3: one key opens a port, which windows share and the device remembers', async ({ testbed, expect }) => {
  const [remote, local] = [testbed.machine(), testbed.device()];
  testbed.own(await startSshd(remote)).admit(local);
  const [port, other] = [await findFreePort(), await findFreePort()];
  // The job has ::1. This other server would answer none of what is sent below.
  testbed.own(await startTestServer('127.0.0.1', port));
  scriptJob(testbed, 'serve', echo(port), `It is at http://localhost:${port}/a?b=1.`);
  scriptJob(testbed, 'another', echo(other), 'And one more.');
  const first = await open(local, [...HOST, '--mode', 'full'], { columns: 140 });

  await talk(first, 'serve', 'It is at');
  await first.shows(`Job 1 listens on http://localhost:${port}.`);
  await first.shows(`Port ${port} is open on devbox: ctrl-p opens it on this device.`);
  first.type(CTRL_P);
  // Both machines have this loopback, so the number is taken.
  await first.shows(`because ${port} is taken here`);
  const here = await findOpened(first);
  expect(await exchange(here, 'hello')).toBe('hello');
  await until(() => first.raw.includes(`\x1b]8;;http://localhost:${here}/a?b=1\x1b\\`));

  // The choice covers that port alone.
  await talk(first, 'another', 'And one more.');
  await first.shows(`Port ${other} is open on devbox: ctrl-p`);
  await first.send('/ports');
  await first.shows(new RegExp(`${port} +http://localhost:${here}`));
  await first.shows(new RegExp(`${other} +open on devbox only`));
  await first.send('/jobs stop 2');

  const second = await open(local, HOST, { columns: 140 });
  expect(await findOpened(second)).toBe(here);
  await first.kill();
  await until(async () => (await exchange(here, 'taken over')) === 'taken over');
  await second.kill();
  await untilClosed(here);

  const third = await open(local, HOST, { columns: 140 });
  expect(await findOpened(third)).toBe(here);
  await third.shows('It is at');
  await until(() => third.raw.includes(`\x1b]8;;http://localhost:${here}/a?b=1\x1b\\`));
  expect(third.count('It is at')).toBe(1);
  // With no port to open, Ctrl-P and Ctrl-N go through the history.
  const seen = third.count('another');
  third.type(CTRL_P);
  await until(() => third.count('another') === seen + 1);
  third.type(CTRL_N);
  await until(() => third.count('another') === seen);

  // Without job control, Ctrl-Z returns at once.
  const kept = dial(here);
  await once(
    kept.setEncoding('utf8').on('error', () => {}),
    'connect',
  );
  kept.write('.');
  await once(kept, 'data');
  third.type(CTRL_Z);
  await until(() => kept.errored);
  await until(async () => (await exchange(here, 'back')) === 'back');
  await third.send(`/ports close ${port}`);
  await third.shows(`port ${port} (ctrl-p)`);
  await untilClosed(here);
});

test('P1, X3: Chromium loads Vite from the sandbox through the relay, with hot reload', async ({ testbed, expect }) => {
  const remote = sandboxed(testbed, createViteApp(20));
  const { local, at } = await testbed.pair({ remote });
  // The machine has the number already, so the engine mirrors the sandbox's port on another.
  const { port } = testbed.own(await startTestServer('127.0.0.1'));
  scriptJob(testbed, 'serve', `${process.execPath} ${VITE} --port ${port}`, `See http://localhost:${port}/ now.`);
  const window = await open(local, at, { columns: 140 });
  await window.send(`/add-dir ${join(ROOT, 'node_modules')}`);
  await talk(window, 'serve', 'See http');
  await window.shows('ctrl-p opens it');
  window.type(CTRL_P);
  const url = `http://localhost:${await findOpened(window)}/`;
  await until(() => window.raw.includes(`\x1b]8;;${url}\x1b\\`));

  const page = await testbed.own(await startBrowser()).newPage();
  const connected = page.waitForEvent('console', (message) => message.text() === '[vite] connected.');
  await page.goto(url);
  await connected;
  await page.getByText('first message').waitFor();
  await page.evaluate('window.isSamePage = true');
  put(remote.workspace, { 'message.js': writeMessage('second message') });

  await page.getByText('second message').waitFor();
  expect([await page.title(), await page.evaluate('window.isSamePage')]).toEqual(['20 modules', true]);
  await window.send('/jobs stop 1');
  await untilClosed(Number(new URL(url).port));
  await window.send('/ports');
  await window.shows('opens when a job listens on it');
});
