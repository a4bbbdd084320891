// A full disk on the engine or the device loses nothing that was acknowledged, and belay recovers once there is room.
import { describe } from 'vitest';
import { open, STORY, talk, test } from '../stage.ts';
import { canMount, mountSmallDisk } from './small-disk.ts';

describe.skipIf(!canMount()).concurrent('where a mount namespace is allowed', () => {
  test("E2: with the engine's disk full a message waits on its device, and runs once there is room", async ({
    stage,
    expect,
  }) => {
    const disk = stage.own(await mountSmallDisk());
    const { near, at } = await stage.pair({ far: stage.machine(disk.machine) });
    const window = await open(near, at);
    await talk(window, 'before');
    disk.fill();
    await window.send('during');
    await window.shows(/is\s+full/);
    await window.shows('waiting to send: during');
    expect((await near.run(['export', ...at])).stdout).toContain('before');
    disk.free();
    await window.shows(/▌ during\s+Noted\./);
    await window.loses(/is\s+full/);
    expect(stage.prompts()).toEqual(['before', 'during']);
  });

  test('E2: a turn that fills the disk mid-reply says so, and goes on when there is room', async ({ stage }) => {
    const disk = stage.own(await mountSmallDisk());
    const window = await open(stage.machine(disk.machine));
    await window.send('a story');
    await window.shows(STORY.start);
    disk.fill();
    stage.gate.open();
    await window.shows(/is\s+full/);
    disk.free();
    await window.shows(STORY.whole);
    await window.loses(/is\s+full/);
  });

  test('E2: an engine that starts on a full disk refuses clearly, and has lost nothing', async ({ stage, expect }) => {
    const disk = stage.own(await mountSmallDisk());
    const machine = stage.machine(disk.machine);
    await machine.run(['--once', 'before']);
    await machine.run(['engine', 'stop']);
    disk.fill();
    const refused = await machine.run(['--once', 'during']);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringMatching(/^The disk .* is full.*\n$/) });
    disk.free();
    await machine.run(['--once', 'after']);
    expect((await machine.run(['export'])).stdout).toMatch(/before.*after/s);
    expect(stage.prompts()).toEqual(['before', 'after']);
  });

  test("C5: with the device's disk full a message stays in the composer, and replies still come", async ({
    stage,
    expect,
  }) => {
    const disk = stage.own(await mountSmallDisk());
    const { near, at } = await stage.pair({ near: stage.device(disk.machine) });
    const window = await open(near, at);
    await window.send('a story');
    await window.shows(STORY.start);
    disk.fill();
    stage.gate.open();
    await window.shows(STORY.whole);
    await window.send('during');
    await window.shows(/is\s+full.*› during/s);
    disk.free();
    window.type('\r');
    await window.shows(/▌ during\s+Noted\./);
    await window.kill();
    await (await open(near, at)).shows(/there was a rope\..*▌ during/s);
    expect(stage.prompts()).toEqual(['a story', 'during']);
  });
});
