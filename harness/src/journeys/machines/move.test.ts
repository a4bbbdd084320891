// Moving a conversation as its user does, over ssh and through a relay, and what follows it (M2, M3).
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkMove, connectForMove, runMove } from '@belay/client/move';
import { Home } from '@belay/home';
import { localTransport } from '@belay/transports/local';
import { systemClock } from '@belay/wire';
import { startFaultProxy } from '../../fault-proxy.ts';
import { PAUSE } from '../../pausing-proxy.ts';
import { PASSWORD, startPasswordServer } from '../../ssh/password-server.ts';
import { configureClient, startSshd } from '../../ssh/sshd.ts';
import { Editor } from '../editors/editor.ts';
import { git, put } from '../sandbox/fixtures.ts';
import { bash, CONNECTED, open, talk, test } from '../testbed.ts';

const WIDE = { columns: 200, rows: 50 };
const owned = async (machine) => (await machine.json(['ls'])).conversations.filter(({ moved }) => !moved);

async function pairAnother(serving, device, relay) {
  const [, name, code] = /name +(\S+)\s+code +(\S+)/.exec(await serving.output(['pair'])) ?? [];
  await device.pair({ name, code }, relay);
}

/** Moves the conversation until the source has committed, and loses the target there. */
async function cutOffMove(conversation, from, to) {
  const [source, target] = [from, to].map(({ belayHome }) => {
    const transport = localTransport(new Home({ BELAY_HOME: belayHome }));
    const engine = connectForMove({ transport, clock: systemClock, build: { version: '0.0.0', time: 0 } });
    return { engine, machine: 'there' };
  });
  const plan = await checkMove({ conversation, source, target, clock: systemClock });
  const onProgress = ({ stage }) => stage === 'starting' && target.engine.close();
  return runMove(plan, { onProgress }).finally(() => source.engine.close());
}

function makeLaptop(testbed) {
  const laptop = testbed.machine({ env: { PLACE: 'laptop' } });
  put(laptop.home, { '.gitconfig': '[user]\n\tname = Test\n\temail = test@example.com\n' });
  put(laptop.workspace, { 'README.md': 'Hello.\n', '.gitignore': '.env\n', '.env': 'A=1\n' });
  for (const args of ['init -q -b main', 'add .', 'commit -qm first']) git(laptop, ...args.split(' '));
  return laptop;
}

test('M2: over ssh, the windows follow a move, scripts find the conversation, and it can come back', async ({
  testbed,
  expect,
}) => {
  const [laptop, devbox] = [makeLaptop(testbed), testbed.machine({ env: { PLACE: 'devbox' } })];
  testbed.own(await startSshd(devbox)).admit(laptop);
  testbed.model.script('where', [bash('echo $PLACE >place.txt'), { text: 'Written.' }]);
  const other = await open(laptop, [], WIDE);
  await talk(other, 'hello');
  put(laptop.home, { 'notes.txt': 'my notes\n' });
  await other.send(`/attach ${laptop.home}/notes.txt`);
  await other.shows('notes.txt');
  other.type('half a thought');
  await other.shows('› half a thought');
  const [{ id }] = await owned(laptop);

  const window = await open(laptop, [], WIDE);
  put(laptop.workspace, { '.envrc': 'export A=1\n' });
  const guarded = await laptop.run(['move', id, '--to-host', 'devbox', '--yes']);
  expect([guarded.status, guarded.stderr]).toEqual([3, expect.stringMatching(/\.env\b.*\.envrc.*--yes does not/s)]);
  await window.send('/move devbox');
  await window.shows('/move yes goes ahead');
  await window.send('/move cancel');
  await window.shows('The move was cancelled');
  await window.send('/move devbox');
  await window.shows('/move yes goes ahead');
  await window.send('/move yes');
  await window.shows(/Moved to devbox:.*It is safe to close the lid/);
  await other.shows(/the window has followed.*notes\.txt.*half a thought.*devbox:app/s);
  expect([window.count('▌ hello'), other.count('▌ hello'), other.count('has moved here')]).toEqual([1, 1, 1]);
  for (const each of [window, other]) await each.kill();

  const [{ workspace }] = await owned(devbox);
  expect(await laptop.run(['--once', 'hello'])).toMatchObject({ status: 1, stderr: expect.stringContaining('--new') });
  const sent = await laptop.run(['--once', 'where', '--conversation', id, '--yes']);
  expect(sent).toMatchObject({ status: 0, stdout: 'Written.\n', stderr: expect.stringContaining('now on devbox') });
  expect(readFileSync(join(workspace, 'place.txt'), 'utf8')).toBe('devbox\n');
  expect(await laptop.output(['wait', id])).toBe('Written.\n');
  const editor = await testbed.own(new Editor(laptop)).initialize();
  await editor.load(id);
  await editor.shows('Written.');
  await editor.close();
  expect(await laptop.output(['diff', id])).toContain('+devbox');
  expect((await laptop.json(['board'])).conversations).toMatchObject([{ id, machine: 'devbox' }]);
  expect(await laptop.output(['move', id, '--to-host', 'devbox'])).toContain('safe to close the lid');

  const back = await open(laptop, [], WIDE);
  await back.shows(/the window has followed.*› half a thought.*devbox:app.* ms$/s);
  back.type('\x15');
  await back.send('/move here');
  await back.shows('/move yes goes ahead');
  await back.send('/move yes');
  await back.shows('It now runs on this machine');
  expect([await owned(laptop), await owned(devbox)]).toMatchObject([[{ id }], []]);
});

test('M2: waiting messages run once at the target, from a device that never hears from the source', async ({
  testbed,
  expect,
}) => {
  const relay = (await testbed.relay()).url;
  const network = testbed.own(await startFaultProxy(relay));
  const [laptop, tower, phone, stranger] = [makeLaptop(testbed), testbed.machine(), testbed.device(), testbed.device()];
  const { at } = await testbed.pair({ remote: laptop, local: phone, via: { remote: relay, local: network.url } });
  await pairAnother(laptop, stranger, relay);
  const { name } = await testbed.pair({ remote: tower, local: laptop });
  await pairAnother(tower, phone, relay);

  const offline = await open(phone, at, WIDE);
  await talk(offline, 'hello');
  network.refuse();
  network.reset();
  await offline.shows('reconnecting');
  put(phone.workspace, { 'photo.txt': 'a photo\n' });
  await offline.send('/attach photo.txt');
  await offline.shows('photo.txt');
  for (const text of ['first', '!touch ran.txt', 'second']) {
    await offline.send(text);
    await offline.shows(new RegExp(`${text}.*waiting to send|waiting to send.*${text}`));
  }
  await offline.kill();

  const [{ id }] = await owned(laptop);
  const left = await open(stranger, at, WIDE);
  expect(await laptop.output(['move', id, '--to-at', name])).toContain('safe to close the lid');
  await left.shows(new RegExp(`belay chat --at ${name} --relay \\S+ --conversation ${id.slice(0, 8)}`));
  await left.send('/fork');
  await left.loses('read-only copy');
  await talk(left, 'a fork');

  await phone.output(['board']);
  const there = await open(phone, ['--at', name, '--conversation', id], WIDE);
  await there.shows(/▌ second\n.*Noted\..*meant for the machine that this conversation has left.*› !touch ran\.txt/s);
  const prompts = testbed.prompts();
  expect(prompts.map((prompt) => /hello|a fork|first|second/.exec(prompt)?.[0])).toEqual([
    'hello',
    'a fork',
    'first',
    'second',
  ]);
  const [path = ''] = /\/\S+photo\.txt/.exec(prompts[2] ?? '') ?? [];
  expect([path.startsWith(tower.home), readFileSync(path, 'utf8')]).toEqual([true, 'a photo\n']);
  const [{ workspace }] = await owned(tower);
  expect(existsSync(join(workspace, 'ran.txt'))).toBe(false);
});

test('M2, E4: a turn outlasts its mover, a closed window cancels, and a move that was cut off is finished', async ({
  testbed,
  expect,
}) => {
  const laptop = makeLaptop(testbed);
  const devbox = testbed.machine();
  testbed.own(await startSshd(devbox)).admit(laptop);
  appendFileSync(join(devbox.home, '.profile'), 'export PLACE=login\n');
  const report = bash('echo $PLACE >~/place.txt');
  testbed.model.script('work', [
    { calls: [{ tool: 'list', args: {} }], text: `On it${PAUSE}.`, chunkSize: 1 },
    report,
    { text: 'Done.' },
  ]);
  const editor = await testbed.own(new Editor(laptop)).initialize();
  await editor.create();
  const prompt = editor.prompt('work');
  const window = await open(laptop, [], WIDE);
  await window.shows('On it');
  await window.send('/move devbox');
  await window.shows('Waiting for');
  window.type('\x04');
  await window.shows(/The move was cancelled.*The turn goes on/s);
  const [{ id, state }] = await owned(laptop);
  expect(state).toBe('running');

  const mover = laptop.start(['move', id, '--to-host', 'devbox']);
  await mover.says(/Waiting for/);
  testbed.gate.open();
  expect(await mover.done).toMatchObject({ status: 0, stdout: expect.stringContaining('safe to close the lid') });
  await editor.shows('has moved here');
  await laptop.killEngine();
  expect((await devbox.run(['wait', id])).status).toBe(3);
  await devbox.output(['answer', id, 'allow']);
  expect(await devbox.output(['wait', id])).toContain('Done.');
  expect(readFileSync(join(devbox.home, 'place.txt'), 'utf8')).toBe('login\n');
  expect([await prompt, editor.text()]).toEqual(['end_turn', expect.stringMatching(/^On it\..*moved here.*Done\./s)]);
  await editor.close();

  await laptop.output(['ls']);
  await expect(cutOffMove(id, devbox, laptop)).rejects.toThrow('is not finished');
  expect(await laptop.output(['move', id, '--host', 'devbox', '--to-here'])).toContain('now runs on this machine');
  await expect(cutOffMove(id, laptop, devbox)).rejects.toThrow('is not finished');
  expect(await owned(devbox)).toEqual([]);
  const following = await open(laptop, ['--conversation', id], WIDE);
  await following.shows(/has moved to devbox:.*the window has followed/);
  expect(await owned(devbox)).toMatchObject([{ id }]);
});

test.for(['at once', 'after it has ended'])(
  'M2: a window that has lost the source finds the target, and a script follows its turn %s',
  async (when, { testbed, expect }) => {
    const relay = (await testbed.relay()).url;
    const network = testbed.own(await startFaultProxy(relay));
    const [laptop, tower, phone] = [makeLaptop(testbed), testbed.machine(), testbed.device()];
    const { at } = await testbed.pair({ remote: laptop, local: phone, via: { remote: relay, local: network.url } });
    const { name } = await testbed.pair({ remote: tower, local: phone });
    testbed.own(await startSshd(tower)).admit(laptop);
    testbed.model.script('work', [
      { text: `On it${PAUSE}.`, chunkSize: 1, calls: [{ tool: 'list', args: {} }] },
      { calls: [{ tool: 'write', args: { path: 'made.txt', content: 'made\n' } }] },
      { text: 'Done.' },
    ]);
    const script = laptop.start(['--once', 'work', '--yes']);
    await script.says(/On it/);
    const window = await open(phone, at, WIDE);
    network.refuse();
    network.reset();
    await window.shows('reconnecting');
    await window.send('meanwhile');

    const [{ id }] = await owned(laptop);
    const mover = laptop.start(['move', id, '--to-host', 'devbox']);
    await mover.says(/Waiting for/);
    if (when !== 'at once') script.child.kill('SIGSTOP');
    testbed.gate.open();
    expect((await mover.done).status).toBe(0);
    await window.shows(new RegExp(`▌ meanwhile\\n.*Noted\\..*has moved to ${name}, and the window has followed`, 's'));
    expect(testbed.prompts().filter((prompt) => prompt.includes('meanwhile'))).toHaveLength(1);
    script.child.kill('SIGCONT');
    // It named no conversation, so it must not go on as if the file were in its folder.
    const stderr = expect.stringMatching(/now on devbox.*write: made\.txt.*not in this folder: `belay apply/s);
    expect(await script.done).toEqual({ status: 1, stdout: 'On it.\n\nDone.\n', stderr });
  },
);

test('M2: a move to a host with a password asks for it once, and a command that follows can ask for it', async ({
  testbed,
  expect,
}) => {
  const laptop = makeLaptop(testbed);
  const host = testbed.own(await startPasswordServer(testbed.machine()));
  configureClient(laptop, host);
  const logIn = async (screen) => {
    await screen.shows(/password:\s*$/);
    screen.type(`${PASSWORD}\r`);
  };
  await laptop.output(['--once', 'an earlier task']);
  const window = await open(laptop, ['hello'], WIDE);
  await window.shows(/Noted\.\n· /);
  const [{ id }] = await owned(laptop);
  await window.send('/move devbox');
  await logIn(window);
  await window.shows('It is safe to close the lid');
  await talk(window, 'again');
  expect(host.heard).toEqual([PASSWORD]);
  host.drop();
  await logIn(window);
  await window.shows(CONNECTED);
  await talk(window, 'after a drop');

  const waiting = laptop.window(['wait', id]);
  await logIn(waiting);
  expect([await waiting.exited, waiting.text]).toEqual([0, expect.stringContaining('Noted.')]);

  // A later window on the laptop has neither the first one's message nor its place in the scrollback.
  await window.send('/board');
  await window.shows('an earlier task');
  window.type('earlier');
  await window.shows('› earlier');
  window.type('\r');
  await window.shows('▌ an earlier task');
  await talk(window, 'last');
  expect(testbed.prompts()).toEqual(['an earlier task', 'hello', 'again', 'after a drop', 'last']);
});
