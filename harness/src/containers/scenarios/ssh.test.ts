// `--host` between two hosts: first contact, and a connection that breaks.
import { DENO_VERSION } from '@belay/network/npm';
import { expect, test } from 'vitest';
import { Engine } from '../engine.ts';
import { cut, openPort } from '../firewall.ts';
import { Model } from '../model.ts';
import { serveFromNpm } from '../registry.ts';
import { allowLogin, startSshd } from '../ssh.ts';
import { CONNECTED, Stage } from '../stage.ts';

/** ssh, its session, the bootstrap, the bridge, and the shell and `cat`s that the bridge leaves in its place. */
const SESSION = '^(ssh |sshd: [a-z]+[@ ].*(notty|priv))|[r]ead -r|engine [b]ridge|[c]at <&2|^cat$';
const sessionOn = (host) => host.run(`ps -eo args | grep -E '${SESSION}' || true`);

async function firstContact(surface) {
  const window = await surface.window('belay chat --host devbox:app');
  await window.shows('(yes/no');
  await window.type('yes');
  await window.press('Enter');
  return window;
}

test('first contact with a bare host brings Deno, ripgrep and belay, once', async () => {
  const stage = await Stage.open();
  const [bare, surface] = await Promise.all([stage.add('bare'), stage.add('surface')]);
  const deno = serveFromNpm(surface, `@deno/linux-${process.arch}-glibc`, DENO_VERSION);
  await Promise.all([deno, startSshd(bare), allowLogin(surface, bare), bare.write('greet.sh', 'echo helo\n')]);
  expect(await bare.run('command -v node deno rg belay || true')).toBe('');

  const window = await firstContact(surface);
  await window.shows(/devbox:.* \d+ ms$/m);
  const model = await Model.start(bare, `~/.belay/programs/deno-${DENO_VERSION}/deno run --allow-all`);
  await model.script('find it', [
    { calls: [{ tool: 'grep', args: { pattern: 'helo' } }] },
    { calls: [{ tool: 'bash', args: { command: 'id -un >who.txt' } }] },
    { text: 'Found it.' },
  ]);
  await window.send('find it');
  await window.allow();
  await window.shows('Found it.');
  expect(await bare.read('who.txt')).toBe('bea\n');

  const again = await surface.attempt('rm -r ~/.belay/fetched; belay export --host devbox:app');
  expect(again).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('greet.sh:1:echo helo') });
  expect(await bare.run('ls -A ~/.belay/programs')).toMatch(/^belay-\S+\ndeno-\S+\nripgrep\n$/);
  expect(await bare.run('find ~/.belay ! -type l -perm /077')).toBe('');
});

test('T2: with ssh killed mid-tool, and then its packets dropped, the tool runs once and nothing is left', async () => {
  const stage = await Stage.open();
  const [engine, surface] = await Promise.all([stage.add('engine').then(Engine.start), stage.add('surface')]);
  await Promise.all([openPort(engine.host, 22), allowLogin(surface, engine.host)]);
  const command = 'echo ran >>runs.txt; until [ -e go ]; do sleep 0.1; done';
  await engine.model.script('run the build', [{ calls: [{ tool: 'bash', args: { command } }] }, { text: 'Built.' }]);
  const window = await firstContact(surface);
  await window.shows(CONNECTED);
  await window.send('run the build');
  await window.allow();
  await expect.poll(() => engine.host.read('runs.txt')).toBe('ran\n');

  const sshPids = () => surface.run('ps -C ssh -o pid= || true');
  const killed = await sshPids();
  await surface.kill(Number(killed));
  await expect.poll(async () => ![killed, ''].includes(await sshPids())).toBe(true);
  await window.shows(CONNECTED);

  const outage = await cut(surface, engine.host);
  await engine.host.write('go', '');
  await expect.poll(() => engine.replies()).toEqual(['Built.']);
  expect(await window.shows('reconnecting to devbox')).not.toContain('Built.');
  await outage.heal();
  await window.shows('Built.');
  expect(await engine.host.read('runs.txt')).toBe('ran\n');

  expect(await sessionOn(surface)).toMatch(/^ssh /m);
  expect(await sessionOn(engine.host)).toMatch(/^cat$/m);
  await window.press('C-d');
  expect(await window.exited()).toBe(0);
  for (const host of [surface, engine.host]) await expect.poll(() => sessionOn(host)).toBe('');
});
