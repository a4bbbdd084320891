// Keyboard input under a real shell's job control and a real tmux.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { RUNTIMES } from '../../machine.ts';
import { Screen } from '../../screen.ts';
import { CONNECTED, open, test } from '../testbed.ts';

/** Starts an interactive shell that has `belay` on its PATH. */
async function shell(testbed, machine) {
  const command = machine.argv([]).map((word) => `'${word}'`);
  writeFileSync(join(machine.workspace, 'belay'), `#!/bin/sh\nexec ${command.join(' ')}\n`, { mode: 0o755 });
  const env = { ...machine.env, PS1: 'shell> ', PATH: `${machine.workspace}:${machine.env.PATH}` };
  const screen = new Screen(['bash', '--norc', '-b', '-i'], { cwd: machine.workspace, env });
  testbed.own({ close: () => screen.kill() });
  await screen.shows('shell>');
  return screen;
}

const AT_PROMPT = /shell> ?$/;

test.concurrent.for(RUNTIMES)(
  'on %s typing survives a background start, Ctrl-Z, bg and SIGSTOP',
  async (runtime, { testbed, expect }) => {
    const screen = await shell(testbed, testbed.machine({ runtime }));
    const sent = async (...prompts) => {
      await expect.poll(() => testbed.prompts()).toEqual(prompts);
      await expect.poll(() => screen.text).toMatch(new RegExp(`▌ ${prompts.at(-1)}\\n.*Noted\\..*· \\d+ ms$`, 's'));
    };
    screen.type('belay &\r');
    await screen.shows('Stopped');
    screen.type('fg\r');
    await screen.shows(CONNECTED);
    screen.type('one \x1a');
    await screen.shows(AT_PROMPT);
    const stops = screen.count('Stopped');
    screen.type('bg\r');
    await expect.poll(() => screen.count('Stopped')).toBe(stops + 1);
    screen.type('fg\r');
    await screen.shows(CONNECTED);
    screen.type('two\r');
    await sent('one two');

    const pid = Number(/\[1\] (\d+)/.exec(screen.text)[1]);
    process.kill(pid, 'SIGSTOP');
    await screen.shows('Stopped');
    await expect.poll(() => screen.count('Stopped')).toBe(stops + 2);
    const before = screen.raw.length;
    screen.type('fg\r');
    await expect.poll(() => screen.raw.slice(before)).toContain('\x1b[?1004h');
    screen.type('three\r');
    await sent('one two', 'three');
    screen.type('\x04');
    await screen.shows(AT_PROMPT);
    screen.type('echo "still $((1 + 1))"\r');
    await screen.shows(/echo "still.*\nstill 2/);
  },
);

test.concurrent.for(RUNTIMES)(
  'on %s a line typed before the window is up is sent once',
  async (runtime, { testbed, expect }) => {
    const machine = testbed.machine({ runtime });
    const first = await open(machine);
    const window = machine.window(['chat']);
    window.type('typed ahead é\r');
    await first.shows('Noted.');
    expect(testbed.prompts()).toEqual(['typed ahead é']);
  },
);

test.concurrent('keys typed while an external editor closes are added after its text', async ({ testbed }) => {
  const machine = testbed.machine({ env: { EDITOR: 'sh editor' } });
  writeFileSync(join(machine.workspace, 'editor'), 'echo edited >"$1"; until [ -e close ]; do sleep 0.05; done');
  const window = await open(machine);
  window.type('\x07');
  await window.shows('Waiting for the editor');
  window.type(' and typed');
  await window.shows('and typed');
  writeFileSync(join(machine.workspace, 'close'), '');
  await window.shows('› edited and typed');
});

test.concurrent('SIGHUP during a paste leaves the pasted text in the draft', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  const window = await open(machine);
  window.type('before \x1b[200~one\rtwo');
  await window.shows('› before');
  window.signal('SIGHUP');
  await window.exited;
  await (await open(machine)).shows('› before one\n  two');
  expect(testbed.prompts()).toEqual([]);
});

test.concurrent('under tmux with extended keys, lines are one message however they are pasted', async ({
  testbed,
  expect,
}) => {
  const machine = testbed.machine();
  const config = join(machine.root, 'tmux.conf');
  writeFileSync(config, 'set -g status off\nset -s extended-keys on\nset -sq extended-keys-format csi-u\n');
  const tmux = ['-u', '-S', join(machine.root, 'tmux'), '-f', config];
  const ask = (...args) => execFileSync('tmux', [...tmux, ...args], { env: machine.env });
  const screen = new Screen(['tmux', ...tmux, 'new-session', ...machine.argv([])], {
    cwd: machine.workspace,
    env: machine.env,
  });
  testbed.own({ close: () => screen.exited });
  testbed.own({ close: () => ask('kill-server') });
  await screen.shows(CONNECTED);
  const ways = {
    bracketed: (text) => screen.type(`\x1b[200~${text}\x1b[201~`),
    unbracketed: (text) => screen.type(text.replaceAll('\n', '\r')),
    buffer: (text) => ask('set-buffer', text, ';', 'paste-buffer'),
  };
  const messages = [];
  for (const [way, paste] of Object.entries(ways)) {
    messages.push(`${way} \\\n\tSecond é\nend of ${way}`);
    paste(messages.at(-1));
    await screen.shows(`end of ${way}`);
    screen.type('\r');
    await expect.poll(() => testbed.prompts()).toEqual(messages);
  }
});
