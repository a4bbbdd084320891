// Attachments: choosing a file, copying it at send time, uploading it, verifying it and storing it.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { PNG } from '../../agent/fixtures.ts';
import { startFaultProxy } from '../../fault-proxy.ts';
import { until } from '../../until.ts';
import { open, type Stage, test } from '../stage.ts';

const MIB = 1024 * 1024;

const filesIn = (folder) =>
  existsSync(folder)
    ? readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
    : [];
const landed = (machine) => filesIn(join(machine.belayHome, 'conversations'));
const spooled = (machine) => filesIn(join(machine.belayHome, 'outgoing'));
const paste = (text) => `\x1b[200~${text}\x1b[201~`;

function write(machine, name, bytes) {
  const path = join(machine.workspace, name);
  writeFileSync(path, bytes);
  return path;
}

async function proxied(stage: Stage) {
  const { url } = await stage.relay();
  const link = stage.own(await startFaultProxy(url));
  return { link, ...(await stage.pair({ via: { far: url, near: link.url } })) };
}

test.concurrent('a file is stored by time, digest and name, the model gets its path, and it uploads once', async ({
  stage,
  expect,
}) => {
  const { link, far, near, at } = await proxied(stage);
  const bytes = Buffer.concat([Buffer.from('TOP-SECRET'), randomBytes(MIB)]);
  write(near, '報告 (1).bin', bytes);
  expect(await near.run([...at, '--attach', '報告 (1).bin', '--once', 'look'])).toMatchObject({ status: 0 });
  const [path] = landed(far);
  expect(path).toMatch(/\/attachments\/\d{8}T\d{6}Z-[0-9a-f]{8}-報告 \(1\)\.bin$/);
  expect(readFileSync(path).equals(bytes)).toBe(true);
  expect(stage.prompts()[0]).toContain(path);
  expect(JSON.stringify(stage.model.requests())).not.toContain('TOP-SECRET');

  const sent = link.bytes.up;
  await near.run([...at, '--attach', '報告 (1).bin', '--once', 'again']);
  await near.run([...at, '--new', '--attach', '報告 (1).bin', '--once', 'elsewhere']);
  expect(link.bytes.up - sent).toBeLessThan(MIB / 10);
  expect(landed(far).map((each) => readFileSync(each).equals(bytes))).toEqual([true, true]);
  expect(spooled(near)).toEqual([]);
});

test.concurrent('an upload shows progress, resumes after a drop and a killed engine, and holds its message', async ({
  stage,
  expect,
}) => {
  const { link, far, near, at } = await proxied(stage);
  const bytes = randomBytes(6 * MIB);
  write(near, 'big.bin', bytes);
  const arrived = () => filesIn(join(far.belayHome, 'incoming')).reduce((sum, path) => sum + statSync(path).size, 0);
  const window = await open(near, at);
  link.limit(16_000_000);
  await window.send('/attach big.bin');
  window.type('first');
  await window.shows('+ big.bin 6.0 MiB\n› first');
  window.type('\r');
  await window.send('second');
  await until(() => arrived() > MIB);
  link.stall({ forget: true });
  await window.shows(/waiting to send \d+% of 6\.0 MiB: first/);
  await far.killEngine();
  expect(stage.prompts()).toEqual([]);
  link.heal();
  await window.shows(/▌ second.*Noted\./s);
  expect(stage.prompts().map((prompt) => prompt.split('\n')[0])).toEqual(['first', 'second']);
  expect(readFileSync(landed(far)[0]).equals(bytes)).toBe(true);
  expect(link.bytes.up).toBeLessThan(6.9 * MIB);
});

test.concurrent('C5: offline, a file is copied when its message is sent, and the next window uploads it', async ({
  stage,
  expect,
}) => {
  const { link, far, near, at } = await proxied(stage);
  const path = write(near, 'my notes.txt', 'as picked');
  const first = await open(near, at);
  link.refuse();
  link.reset();
  await first.shows('reconnecting to');
  first.type(paste(`${path.replace(' ', '\\ ')} `));
  await first.shows('+ my notes.txt');
  await first.kill();

  const second = near.window(at);
  await second.shows('+ my notes.txt');
  writeFileSync(path, 'as sent');
  await second.send('read it');
  await until(async () => (await near.json(['status'])).unsent.length === 1);
  await second.kill();
  writeFileSync(path, 'changed since');

  link.heal();
  const third = await open(near, at);
  await third.shows('Noted.');
  expect(landed(far).map((each) => readFileSync(each, 'utf8'))).toEqual(['as sent']);
  expect(stage.prompts()).toHaveLength(1);
});

test.concurrent('a message whose file is damaged on the device never runs, and returns to the composer', async ({
  stage,
  expect,
}) => {
  const { link, far, near, at } = await proxied(stage);
  write(near, 'a.txt', 'sound');
  const window = await open(near, [...at, '--attach', 'a.txt']);
  link.refuse();
  link.reset();
  await window.send('with a file');
  await until(async () => (await near.json(['status'])).unsent.length === 1);
  writeFileSync(spooled(near)[0], 'wrong');
  link.heal();
  await window.shows('missing or damaged');
  await window.shows('› with a file');
  expect([landed(far), stage.prompts()]).toEqual([[], []]);
});

test.concurrent('a file that cannot be attached gives an error, and the draft stays', async ({ stage, expect }) => {
  const { near, at, name } = await stage.pair();
  execFileSync('mkfifo', [join(near.workspace, 'pipe')]);
  truncateSync(write(near, 'huge', ''), 1024 * MIB + 1);
  mkdirSync(join(near.workspace, 'folder'));
  const window = await open(near, at, { columns: 200 });
  const sentences = {
    absent: 'There is no file',
    pipe: 'is a device, a pipe or a socket',
    huge: 'over the limit of 1 GiB',
    folder: `which ${name} cannot see: attach an archive`,
  };
  for (const [path, sentence] of Object.entries(sentences)) {
    await window.send(`/attach ${path}`);
    await window.shows(sentence);
    expect(window.text).toContain(`› /attach ${path}`);
    window.type('\x15');
    const script = await near.run([...at, '--attach', path, '--once', 'hello']);
    expect(script).toMatchObject({ status: 1, stderr: expect.stringContaining(sentence) });
  }
  expect(stage.prompts()).toEqual([]);
});

test.concurrent('locally nothing is copied: an attached file needs no approval, and a folder joins the workspace', async ({
  stage,
  expect,
}) => {
  const machine = stage.machine();
  const [file, folder] = [join(machine.home, 'outside.txt'), join(machine.home, 'other')];
  writeFileSync(file, 'from outside');
  mkdirSync(folder);
  stage.model.script('use them', [
    { calls: [{ tool: 'read', args: { path: file } }] },
    { calls: [{ tool: 'write', args: { path: join(folder, 'new.txt'), content: 'written' } }] },
    { calls: [{ tool: 'write', args: { path: file, content: 'overwritten' } }] },
  ]);
  const { status } = await machine.run(['--attach', file, '--attach', folder, '--once', 'use them']);
  expect([status, readFileSync(file, 'utf8'), readFileSync(join(folder, 'new.txt'), 'utf8')]).toEqual([
    3,
    'from outside',
    'written',
  ]);
  expect([landed(machine), spooled(machine)]).toEqual([[], []]);
});

test.concurrent('/attach alone opens a picker, and Backspace removes an attachment', async ({ stage, expect }) => {
  const machine = stage.machine();
  mkdirSync(join(machine.workspace, 'my docs'));
  const path = write(machine, 'my docs/plan.md', 'plan');
  write(machine, 'zebra.txt', 'z');
  const window = await open(machine, ['--attach', 'zebra.txt']);
  await window.shows('+ zebra.txt');
  window.type('\x7f');
  await window.loses('+ zebra.txt');
  await window.send('/attach');
  await window.shows('▸ my docs/');
  window.type('\r');
  await window.shows('▸ plan.md');
  window.type('\r');
  await window.shows('+ plan.md 4 B');
  window.type('\r');
  await window.shows('Noted.');
  expect(stage.prompts()).toEqual([expect.stringContaining(path)]);
});

test.concurrent('an image on the clipboard reaches the model as an image', async ({ stage, expect }) => {
  const machine = stage.machine();
  const image = write(machine, 'image', PNG);
  chmodSync(write(machine, 'wl-paste', `#!/bin/sh\ncat '${image}'\n`), 0o755);
  const env = { WAYLAND_DISPLAY: 'wayland-0', PATH: `${machine.workspace}:${machine.env.PATH}` };
  const window = await open(machine, [], { env });
  window.type('\x16');
  await window.shows('+ clipboard.png');
  await window.send('what is this');
  await window.shows('Noted.');
  expect(JSON.stringify(stage.model.requests()[0].messages)).toContain(
    `data:image/png;base64,${PNG.toString('base64')}`,
  );
});
