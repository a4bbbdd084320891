// E2, E3: kills the engine repeatedly, during turns and uploads, while a device keeps sending.
import { randomBytes, randomInt } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { askFor } from '@belay/client';
import { Home } from '@belay/home';
import { localTransport } from '@belay/transports/local';
import { systemClock } from '@belay/wire';
import { Prose } from '../bench/prose.ts';
import { startFaultProxy } from '../fault-proxy.ts';
import { bash, test } from '../journeys/testbed.ts';
import type { Outcome } from '../machine.ts';
import { until } from '../until.ts';

const KILLS = Number(process.env.KILLS ?? 200);
/** The longest delay between finding the engine busy and killing it. The delay lets some turns finish. */
const MAX_KILL_DELAY_MS = 1_000;
const FILE_BYTES = 1024 * 1024;
const BITS_PER_SECOND = 10_000_000;

interface Sent extends Outcome {
  readonly message: string;
  readonly file: Buffer;
}

const filesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);
const withoutSpaces = (text: string): string => text.replace(/\s/g, '');

test('nothing that was acknowledged or shown is lost, nothing runs twice, and the store always opens', async ({
  testbed,
  expect,
}) => {
  const { url } = await testbed.relay();
  const link = testbed.own(await startFaultProxy(url));
  const { remote, local, at } = await testbed.pair({ via: { remote: url, local: link.url } });
  const home = new Home({ BELAY_HOME: remote.belayHome });
  const dialOptions = { transport: localTransport(home), clock: systemClock, build: { version: '0.0.0', time: 0 } };
  const prose = new Prose(1);
  const sent: Sent[] = [];
  const kills = { 'in a turn': 0, 'in an upload': 0 };
  const killing = (): boolean => kills['in a turn'] + kills['in an upload'] < KILLS;
  link.limit(BITS_PER_SECOND);

  async function keepSending(): Promise<void> {
    while (killing()) {
      const [message, file] = [`message ${sent.length}.`, randomBytes(FILE_BYTES)];
      testbed.model.script(message, [
        bash(`echo ${message} >> tally.txt; sleep 0.2`),
        { text: prose.markdown(3_000, 'Done.'), chunkSize: 100, delay: 20 },
      ]);
      writeFileSync(join(local.workspace, 'file.bin'), file);
      sent.push({ message, file, ...(await local.run([...at, '--yes', '--attach', 'file.bin', '--once', message])) });
    }
  }

  /** An answer also shows that the engine has opened its store. */
  async function busyEngine(): Promise<{ pid: number; moment: keyof typeof kills } | undefined> {
    const [status] = await askFor(dialOptions, { type: 'status' }, 'status').catch(() => []);
    if (status?.active.length) return { pid: status.pid, moment: 'in a turn' };
    const uploading = status?.windows && filesIn(join(home.root, 'incoming')).length > 0;
    return uploading ? { pid: status.pid, moment: 'in an upload' } : undefined;
  }

  async function keepKilling(): Promise<void> {
    for (let tries = 0; killing() && tries < 10 * KILLS; tries++) {
      await until(busyEngine);
      await sleep(randomInt(MAX_KILL_DELAY_MS));
      const victim = await busyEngine();
      if (!victim) continue;
      process.kill(victim.pid, 'SIGKILL');
      kills[victim.moment]++;
    }
  }

  await Promise.all([keepSending(), keepKilling()]);
  const finished = sent.filter(({ status }) => status === 0);
  console.log(kills, `${sent.length} messages, of which ${finished.length} had their turns finish`);
  expect(Math.min(...Object.values(kills), finished.length), 'both kinds of kill, and a turn').toBeGreaterThan(0);

  const exported = await remote.json(['export']);
  const { entries } = exported;
  const messages = entries.filter(({ kind }) => kind === 'message');
  expect(messages.map(({ body }) => body.text)).toEqual(sent.map(({ message }) => message));
  const tally = readFileSync(join(remote.workspace, 'tally.txt'), 'utf8').trim().split('\n');
  expect(tally).toEqual([...new Set(tally)]);
  for (const [index, { message, file, status, stdout, stderr }] of sent.entries()) {
    const next = messages[index + 1];
    const turn = entries.slice(entries.indexOf(messages[index]), next && entries.indexOf(next));
    const replies = turn.flatMap(({ kind, text }) => (kind === 'reply' ? text : []));
    if (status !== 0) expect(stderr, message).toContain('interrupted 3 times');
    expect(readFileSync(messages[index].files[0].path).equals(file), message).toBe(true);
    expect(withoutSpaces(replies.join('')), message).toBe(withoutSpaces(stdout));
    if (turn.some(({ kind, status }) => kind === 'result' && status === 'ok')) expect(tally).toContain(message);
  }
  expect(await remote.run(['replay'])).toMatchObject({ status: 0 });
  expect(readFileSync(home.engineLog, 'utf8')).toBe('');
  for (const path of [home.engineStore, home.guardStore]) {
    const db = testbed.own(new DatabaseSync(path, { readOnly: true }));
    expect(db.prepare('PRAGMA integrity_check').all()).toEqual([{ integrity_check: 'ok' }]);
  }
});
