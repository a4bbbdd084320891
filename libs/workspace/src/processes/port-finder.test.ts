import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { PortFinder } from './port-finder.ts';
import { startProcess } from './start.ts';
import { newMark } from './watcher.ts';

const SERVERS = `
process.stdin.resume().on('end', () => process.exit());
const servers = ['127.0.0.1', '::1'].map((host) => net.createServer().listen(0, host));
Promise.all(servers.map((each) => events.once(each, 'listening')))
  .then(() => console.log(JSON.stringify(servers.map((each) => each.address().port))));`;

async function expectOwnPortsOnly(platform, { isDaemon = false } = {}) {
  const stranger = createServer().listen(0, '127.0.0.1');
  const [mark, before] = [newMark(), Date.now()];
  const args = ['-c', `${mark.prelude}\n${isDaemon ? 'setsid -f' : ''} "$0" -e "$1" | cat`, process.execPath, SERVERS];
  const child = startProcess({ program: 'bash', args, cwd: '/', env: { PATH: process.env.PATH } }, { detached: true });
  onTestFinished(() => {
    stranger.close();
    child.stdin.end();
  });
  const ports = JSON.parse((await once(child.stdout, 'data'))[0]);
  const family = { leader: child.pid, mark: isDaemon ? mark : undefined };
  const find = (each) => new PortFinder(platform).find([each]);
  expect(await find(family)).toEqual(
    new Map([
      [ports[0], { family }],
      [ports[1], { family, host: '::1' }],
    ]),
  );
  expect((await find({ ...family, since: before - 1_000 })).size).toBe(2);
  expect((await find({ ...family, since: Date.now() + 2_000 })).size).toBe(0);
}

test("a command's descendants' ports are found, and no others", () => expectOwnPortsOnly(process.platform));

test('a daemon is found by its mark', () => expectOwnPortsOnly('linux', { isDaemon: true }));

test('without /proc, lsof finds the same', { tags: ['lsof'] }, () => expectOwnPortsOnly('darwin'));
