// A full disk on the engine or the device loses nothing that was acknowledged, and belay recovers once there is room.
import { describe } from 'vitest';
import { open, STORY, talk, test } from '../testbed.ts';
import { canMount, mountSmallDisk } from './small-disk.ts';

describe.skipIf(!canMount()).concurrent('where a mount namespace is allowed', () => {
  test("E2: with the engine's disk full a message waits on its device, and runs once there is room", async ({
    testbed,
    expect,
  }) => {
    const disk = testbed.own(await mountSmallDisk());
    const { local, at } = await testbed.pair({ remote: testbed.machine(disk.machine) });
    const window = await open(local, at);
    await talk(window, 'before');
    disk.fill();
    await window.send('during');
    await window.shows(/is\s+full/);
    await window.shows('waiting to send: during');
    expect((await local.run(['export', ...at])).stdout).toContain('before');
    disk.free();
    await window.shows(/▌ during\s+Noted\./);
    await window.loses(/is\s+full/);
    expect(testbed.prompts()).toEqual(['before', 'during']);
  });

  test('E2: a turn that fills the disk mid-reply says so, and goes on when there is room', async ({ testbed }) => {
    const disk = testbed.own(await mountSmallDisk());
    const window = await open(testbed.machine(disk.machine));
    await window.send('a story');
    await window.shows(STORY.start);
    disk.fill();
    testbed.gate.open();
    await window.shows(/is\s+full/);
    disk.free();
    await window.shows(STORY.whole);
    await window.loses(/is\s+full/);
  });

  test('E2: an engine that starts on a full disk refuses clearly, and has lost nothing', async ({
    testbed,
    expect,
  }) => {
    const disk = testbed.own(await mountSmallDisk());
    const machine = testbed.machine(disk.machine);
    await machine.run(['--once', 'before']);
    await machine.run(['engine', 'stop']);
    disk.fill();
    const refused = await machine.run(['--once', 'during']);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/^The disk .* is full.*\n$/) });
    disk.free();
    await machine.run(['--once', 'after']);
    expect((await machine.run(['export'])).stdout).toMatch(/before.*after/s);
    expect(testbed.prompts()).toEqual(['before', 'after']);
  });

  test("C5: with the device's disk full a message stays in the composer, and replies still come", async ({
    testbed,
    expect,
  }) => {
    const disk = testbed.own(await mountSmallDisk());
    const { local, at } = await testbed.pair({ local: testbed.device(disk.machine) });
    const window = await open(local, at);
    await window.send('a story');
    await window.shows(STORY.start);
    disk.fill();
    testbed.gate.open();
    await window.shows(STORY.whole);
    await window.send('during');
    await window.shows(/is\s+full.*› during/s);
    disk.free();
    window.type('\r');
    await window.shows(/▌ during\s+Noted\./);
    await window.kill();
    await (await open(local, at)).shows(/there was a rope\..*▌ during/s);
    expect(testbed.prompts()).toEqual(['a story', 'during']);
  });
});
