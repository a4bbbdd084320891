// The engine unpacks only sound archives, whatever a device uploads as a folder.
import { createHash } from 'node:crypto';
import { globSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { upload } from '@belay/client';
import { Home } from '@belay/home';
import { localTransport } from '@belay/transports/local';
import { Connection, engineMessages, PROTOCOL, systemClock } from '@belay/wire';
import { packTar } from 'modern-tar';
import { RUNTIMES } from '../../machine.ts';
import { open, type Testbed, talk, test } from '../testbed.ts';

const file = (name, more = {}) => ({ header: { name, size: 1, ...more }, body: 'x' });
const link = (name, linkname, type = 'symlink') => ({ header: { name, linkname, type, size: 0 } });

/** Starts an engine, and returns a function that uploads bytes to it. */
async function connect(testbed: Testbed, runtime) {
  const machine = testbed.machine({ runtime });
  await talk(await open(machine), 'hello');
  const [{ id: conversation }] = (await machine.json(['ls'])).conversations;
  const { dial } = localTransport(new Home({ BELAY_HOME: machine.belayHome }));
  const connection = testbed.own(new Connection(dial, systemClock, { ended: () => {} }));
  const hello = connection.open({ type: 'hello', protocol: PROTOCOL, oldest: 1, build: { version: '0.0.0', time: 0 } });
  await hello.read(engineMessages).next();
  const send = (bytes, folder = true) =>
    upload(connection, {
      conversation,
      file: { name: 'a.tar', size: bytes.length, hash: createHash('sha256').update(bytes).digest('hex'), folder },
      async *read(offset) {
        for (let at = offset; at < bytes.length; at += 65_536) yield bytes.subarray(at, at + 65_536);
      },
      progress: () => true,
    });
  return { machine, send };
}

test.concurrent.for(RUNTIMES)(
  'on %s, a hostile archive leaves nothing behind',
  async (runtime, { testbed, expect }) => {
    const { machine, send } = await connect(testbed, runtime);
    const out = machine.workspace;
    const hostile = [
      ...['../../../app/x', `${out}/x`, 'a/../../x', '.git/config', 'a/.GIT/x', '.g\u200cit/x', 'a/.git'].map(
        (name) => [[file(name)], 'an entry leads out'],
      ),
      [[file('a', { pax: { path: '../../../app/x' } })], 'an entry leads out'],
      [[file('a', { pax: { path: 'a\0b' } })], 'an entry leads out'],
      ...[out, '..', '../x', '.git/config', ''].map((target) => [[link('a', target), file('a/x')], 'a link leads out']),
      [[link('a/up', '..'), link('b', 'a/up/..')], 'a link leads out'],
      [[link('a', '.'), link('a/b', '..')], 'EEXIST'],
      [[link('a', 'b'), file('a')], 'EEXIST'],
      [[file('a'), file('a')], 'EEXIST'],
      [[file('a'), file('a/b/c')], 'cannot unpack'],
      [[file('x'.repeat(300))], 'cannot unpack'],
      ...['link', 'fifo', 'character-device'].map((type) => [[link('a', `${out}/x`, type)], 'neither a file nor']),
      [[file(`${'a/'.repeat(10_001)}b`)], 'over the limit'],
      [Array.from({ length: 10_001 }, (_, index) => link(`${index}`, 'a')), 'over the limit'],
    ];
    const refuses = (bytes, sentence) =>
      expect(send(bytes)).rejects.toMatchObject({ final: true, message: expect.stringContaining(sentence) });
    for (const [entries, sentence] of hostile) await refuses(await packTar([file('first'), ...entries]), sentence);

    const sound = await packTar([file('a', { mode: 0o6777 }), file('b')]);
    for (const length of [512, 1024, 1100]) await refuses(sound.subarray(0, length), 'truncated');
    await refuses(Buffer.alloc(2048, 'x'), 'cannot unpack');
    await refuses(await packTar([]), 'nothing to send');
    const sized = Buffer.from(await packTar([file('a', { pax: { zize: `${2 ** 30}` } })]));
    sized.write('size', sized.indexOf('zize'));
    await refuses(sized, 'over the limit');
    const left = globSync(['conversations/*/attachments/*', 'incoming/*', 'unpacking/*'], { cwd: machine.belayHome });
    expect([left, readdirSync(out)]).toEqual([[], []]);

    // The same bytes under the same name are a file or a folder, as each upload asks.
    const [asFile, asFolder] = [await send(sound, false), await send(sound)];
    expect([statSync(asFile).isFile(), readdirSync(asFolder)]).toEqual([true, ['a', 'b']]);
    expect(statSync(join(asFolder, 'a')).mode & 0o7122).toBe(0o100);
  },
);
