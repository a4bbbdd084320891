// Several windows on one conversation: joining, the keyboard, drafts, the queue and questions.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startFaultProxy } from '../../fault-proxy.ts';
import { PAUSE } from '../../pausing-proxy.ts';
import { open, STORY, talk, test } from '../testbed.ts';

test.concurrent('C6: a second window joins mid-reply and takes the keyboard, and Enter takes it back', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const first = await open(machine);
  await first.send('a story');
  await first.shows(STORY.start);
  first.type('mine');
  await first.shows('› mine');

  const second = await open(machine);
  await second.shows(/Once upon a time.*Another window is open/s);
  second.type('theirs');
  await first.shows('typing from another window: theirs');
  first.type(' too');
  await first.shows('typing from another window: theirs\n› mine too');
  first.type('\r');
  await second.shows('typing from another window: mine too');
  testbed.gate.open();
  for (const window of [first, second]) await window.shows(STORY.whole);

  await first.kill();
  await second.shows(/› theirs\n/);
  expect(testbed.prompts()).toEqual(['a story']);
});

test.concurrent('C7: a draft begun on one device continues on another', async ({ testbed, expect }) => {
  const { remote, local, at } = await testbed.pair();
  const localWindow = await open(remote);
  const remoteWindow = await open(local, at);
  remoteWindow.type('begun afar');
  await localWindow.shows(`typing from ${(await remote.json(['devices'])).devices[0].name}: begun afar`);
  await remoteWindow.kill();
  await localWindow.shows('› begun afar');
  localWindow.type(', ended here\r');
  await expect.poll(() => testbed.prompts()).toEqual(['begun afar, ended here']);
});

test.concurrent('C5: messages queue in view of all windows, and can be edited or withdrawn', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const [watcher, window] = [await open(machine), await open(machine)];
  await window.send('a story');
  await window.shows(STORY.start);
  await window.send('keep');
  await watcher.shows('queued: keep');
  await window.send('drop');
  await watcher.shows(/queued: keep\n.*queued: drop/);
  window.type('\x1b[A');
  await window.shows('› drop');
  window.type('\x15\r');
  for (const each of [watcher, window]) await each.loses('drop');
  window.type('\x1b[A');
  await window.shows('› keep');
  window.type(' this\r');
  await watcher.shows('queued: keep this');
  testbed.gate.open();
  await watcher.shows('Noted.');
  expect(testbed.prompts()).toEqual(['a story', 'keep this']);
});

test.concurrent("C5: a watcher's stop holds the queue until a user resumes it", async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const [watcher, window] = [await open(machine), await open(machine)];
  await window.send('a story');
  await window.shows(STORY.start);
  await window.send('next');
  await watcher.shows('queued: next');
  watcher.type('\x1b');
  await window.shows(/Stopped\..*held since the stop/s);
  expect(testbed.prompts()).toEqual(['a story']);
  window.type('\r');
  await watcher.shows('Noted.');
});

test.concurrent('Ctrl-S sends a message into the running turn at its next step', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  testbed.model.script('look', [{ text: `Look${PAUSE}ing.`, chunkSize: 4, calls: [{ tool: 'list', args: {} }] }]);
  const window = await open(machine);
  await window.send('look around');
  await window.shows('esc stops');
  window.type('only the tests\x13');
  await window.shows('queued to steer: only the tests');
  testbed.gate.open();
  await window.shows(/Noted\..*\? for keys/s);
  const kinds = (await machine.json(['export'])).entries.map(({ kind }: { kind: string }) => kind);
  expect(kinds).toEqual(['message', 'reply', 'call', 'result', 'message', 'reply', 'end']);
});

test.concurrent('C8: a question alerts an unfocused window, typing does not answer it, and it has one outcome', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const [away, window] = [await open(machine), await open(machine)];
  await away.shows('typing from');
  away.type('\x1b[O\r');
  await window.shows('typing from');
  window.type('\r');
  await away.shows('typing from');
  await window.send('tally');
  await window.shows('press a key');
  await expect.poll(() => away.raw).toContain('\x1b]9;belay: app');
  expect(window.raw).not.toContain('\x07');
  window.type('yes and no');
  await window.shows('› yes and no');
  for (const each of [away, window]) await each.shows('press a key');
  for (const each of [away, window]) each.type('y\r');
  for (const each of [away, window]) await each.shows('Tallied.');
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
});

test.concurrent('C8: a question left at night is there in the morning, with how long it has waited', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const lastNight = 'const{now}=Date;Date.now=()=>now()-9*3600e3';
  const env = { NODE_OPTIONS: `--import=data:text/javascript,${lastNight}` };
  expect(await machine.run(['--once', 'tally'], { env })).toMatchObject({ status: 3 });
  await machine.killEngine();
  const window = await open(machine);
  await window.shows(/waiting 9h/);
  await window.answer('y');
  await window.shows('Tallied.');
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
});

test.concurrent('T1: a suspended window delays no other, gets a bounded backlog, and catches up', async ({
  testbed,
  expect,
}) => {
  const relay = await testbed.relay();
  const proxy = testbed.own(await startFaultProxy(relay.url));
  const { remote, local, at } = await testbed.pair({ via: { remote: relay.url, local: proxy.url } });
  remote.env.BELAY_MODEL_CONTEXT = '10000000';
  const flood = Array.from({ length: 16_000 }, (_, line) => `${line} ${Math.random().toString(36).repeat(8)}`).join(
    '\n',
  );
  testbed.model.script('flood', [{ text: `Here${PAUSE}\n${flood}\nThe end.`, chunkSize: 4_000 }]);
  const stopped = await open(local, at, { scrollback: 0 });
  const live = remote.start(['--once', 'flood']);
  await stopped.shows('▌ flood');
  stopped.signal('SIGSTOP');
  const before = proxy.bytes.down;
  testbed.gate.open();
  expect((await live.done).stdout).toHaveLength(`Here\n${flood}\nThe end.\n`.length);
  expect(proxy.bytes.down - before).toBeLessThan(flood.length / 2);
  stopped.signal('SIGCONT');
  await stopped.shows('The end.');
  await talk(stopped, 'awake');
});
