// The terminal from the user's side: the real command on a pseudo-terminal, read through an emulator.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RUNTIMES } from '../../machine.ts';
import { bash, CONNECTED, open, STORY, talk, test } from '../testbed.ts';

test.concurrent.for(RUNTIMES)(
  'on %s a user pairs, watches a reply, sees a diff and answers',
  async (runtime, { testbed, expect }) => {
    const [remote, local, relay] = [testbed.machine({ runtime }), testbed.device({ runtime }), await testbed.relay()];
    writeFileSync(join(remote.workspace, 'greet.sh'), 'echo helo\n');
    testbed.model.script('mend', [
      { calls: [{ tool: 'edit', args: { path: 'greet.sh', old_text: 'helo', new_text: 'hello' } }] },
      bash('sh greet.sh'),
      { text: 'It is **mended**.' },
    ]);
    const { name, code, command } = await remote.serve(relay.url);
    const window = local.window(['chat', '--at', name, '--relay', relay.url]);
    await window.shows(`Pairing code from ${name}:`);
    window.type('12\r');
    await window.shows(/used up no guess\.\s+Pairing code/);
    window.type(`${code}\r`);
    await window.shows(`${name}:app`);
    await command.says(/Paired with/);

    await window.send('a story');
    await window.shows(STORY.start);
    expect(window.text).not.toContain('rope');
    testbed.gate.open();
    await window.shows(STORY.whole);
    await window.send('mend it');
    await window.shows(/-echo helo\n.*\+echo hello/);
    await window.shows(/allow \(y\) +always \(a\) +deny \(n\)/);
    await window.answer('y');
    await window.shows(/│ hello\s+It is mended\./);
    await window.shows(new RegExp(`${name}:app · a story · auto · scripted · \\d+% context · \\d+ ms`));
    await window.send('/quit');
    expect(await window.exited).toBe(0);
  },
);

test.concurrent('C8: deny runs nothing, and "always" is remembered but never covers a chained command', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  for (const file of ['one', 'two', 'three'])
    testbed.model.script(file, [bash(`mkdir ${file}`), { text: `Past ${file}.` }]);
  testbed.model.script('chain', [bash('mkdir four && rmdir two')]);
  const window = await open(machine);
  await window.send('one');
  await window.answer('n');
  await window.shows(/denied.*Past one\./s);
  await window.send('two');
  await window.answer('a');
  await window.shows('Past two.');
  await talk(window, 'three', 'Past three.');
  await window.send('chain');
  await window.shows('allow (y)');
  const made = ['one', 'two', 'three', 'four'].filter((file) => existsSync(join(machine.workspace, file)));
  expect(made).toEqual(['two', 'three']);
});

test.concurrent('Esc stops a turn, and /help, /status, /new, /quit and resume work', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  await window.send('a story');
  await window.shows(STORY.start);
  window.type('\x1b');
  await window.shows('Stopped.');
  await window.send('/help');
  await window.shows(/\/new.*\/older.*\/status.*\/quit/s);
  await window.send('/status');
  await window.shows(new RegExp(`workspace +${machine.workspace}`));
  await window.send('/new');
  await window.loses('› /new');
  await talk(window, 'afresh');
  await window.send('/quit');
  expect(await window.exited).toBe(0);
  expect((await machine.json(['ls'])).conversations).toMatchObject([{ title: 'afresh' }, { title: 'a story' }]);

  const resumed = machine.window(['resume']);
  await resumed.shows(/afresh.*a story/s);
  resumed.type('\x1b[B\r');
  await resumed.shows(/Once upon a time.*Stopped\./s);
});

test.concurrent('C2: a long conversation opens at its end, and /older loads the rest', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const lines = Array.from({ length: 1_500 }, (_, line) => `Line ${line} of a reply that fills several pages of text.`);
  testbed.model.script('at length', [{ text: lines.join('\n'), chunkSize: 4_000 }]);
  for (const message of ['the very first', 'at length', 'at length again', 'the last']) {
    await machine.run(['--once', message]);
  }
  const window = await open(machine);
  await window.shows('▌ the last');
  expect(window.text).not.toContain('▌ the very first');
  while (!window.text.includes('▌ the very first')) {
    const drawn = window.count('▌ the last');
    await window.send('/older');
    await expect.poll(() => window.count('▌ the last')).toBe(drawn + 1);
  }
});

test.concurrent.for(['/quit', 'SIGTERM', 'engine stop'])(
  "the terminal's modes are restored after %s",
  async (how, { testbed, expect }) => {
    const machine = testbed.machine();
    const window = await open(machine);
    expect(window.terminal.modes).toMatchObject({ bracketedPasteMode: true, sendFocusMode: true });
    if (how === '/quit') await window.send(how);
    else if (how === 'SIGTERM') window.signal(how);
    else await machine.run(['engine', 'stop']);
    await window.exited;
    expect(window.terminal.modes).toMatchObject({
      bracketedPasteMode: false,
      sendFocusMode: false,
      wraparoundMode: true,
    });
    expect(window.raw.lastIndexOf('\x1b[?25h')).toBeGreaterThan(window.raw.lastIndexOf('\x1b[?25l'));
  },
);

test.concurrent('S5: text from a model, tool or message cannot control the terminal', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const escapes = '\x1b]0;title\x07\x1b]52;c;aGk=\x07\x1b[2J\x9b2J\u202e';
  writeFileSync(join(machine.workspace, 'odd.txt'), `${escapes}tool\n`);
  testbed.model.script('odd', [
    { text: `${escapes}model &#27;[2J`, ...bash('cat odd.txt # \u202e') },
    { text: 'Over.' },
  ]);
  const window = await open(machine);
  await window.send('odd');
  await window.shows('cat odd.txt # <U+202E>');
  await window.answer('y');
  await window.shows(/model.*tool.*Over\./s);
  const once = await machine.run(['--new', '--yes', '--once', `odd ${escapes}`]);
  const printed = await Promise.all([['ls'], ['export'], ['export', '--json']].map((args) => machine.run(args)));
  for (const output of [window.raw, once.stderr, ...[once, ...printed].map(({ stdout }) => stdout)]) {
    expect(output).toMatch(/odd|model/);
    for (const sequence of ['\x1b]0;', '\x1b]52', '\x1b[2J', '\x9b', '\u202e']) expect(output).not.toContain(sequence);
  }
});

test.concurrent('a narrow window takes a paste and wide characters, resizes, and honours NO_COLOR', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine({ env: { NO_COLOR: '1' } });
  const window = await open(machine, [], { columns: 40 });
  window.type('\x1b[200~tally 你好 🎉\rsecond line\x1b[201~');
  await window.shows('second line');
  window.type('\r');
  await window.shows('allow (y)');
  window.resize(90, 20);
  await window.answer('y');
  await window.shows('Tallied.');
  await window.shows(CONNECTED);
  expect(testbed.prompts()).toEqual(['tally 你好 🎉\nsecond line']);
  expect(readFileSync(join(machine.workspace, 'tally.txt'), 'utf8')).toBe('ran\n');
  expect(window.raw.split('\x1b[').filter((sequence) => /^(\d+;)*[39]\d(;\d+)*m/.test(sequence))).toEqual([]);
});
