// Loading older history that has more long outputs than a connection has streams.

import { MemoryDeviceStore } from '@belay/client';
import { ViewModel } from '@belay/client/view-model';
import { Home } from '@belay/home';
import { localTransport } from '@belay/transports/local';
import { systemClock } from '@belay/wire';
import { test } from '../testbed.ts';

const COMMANDS = 110;

test('T1: /older loads the whole output of many commands, on the same connection', async ({ testbed, expect }) => {
  const machine = testbed.machine();
  await machine.output(['ls']);
  const openWindow = async () => {
    const transport = localTransport(new Home({ BELAY_HOME: machine.belayHome }));
    const dialOptions = { transport, clock: systemClock, build: { version: '0.0.0', time: 0 } };
    const target = { mode: 'latest', dir: machine.workspace };
    const model = await ViewModel.open({ ...dialOptions, target, store: new MemoryDeviceStore() });
    testbed.own(model);
    return model;
  };
  const outputs = ({ view }) =>
    view.blocks.filter(({ kind, settled }) => kind === 'call' && settled).map(({ output }) => output);
  const writer = await openWindow();
  for (let command = 0; command < COMMANDS; command++) {
    const ended = new Promise((resolve) =>
      writer.subscribe(() => outputs(writer).at(-1)?.text.includes(`end ${command}.`) && resolve()),
    );
    writer.run(`!seq 1200; echo end ${command}.`);
    await ended;
  }
  const reader = await openWindow();
  const { connection } = reader.window.engine.greeting;
  while (reader.view.older) {
    const { epoch } = reader.view;
    reader.run('/older');
    await expect.poll(() => reader.view.epoch).toBeGreaterThan(epoch);
  }
  await expect.poll(() => outputs(reader).length).toBe(COMMANDS);
  expect(outputs(reader).filter(({ whole }) => whole)).toEqual([]);
  expect(reader.window.engine.greeting?.connection === connection).toBe(true);
});
