// A turn survives dropped packets on either side of the relay, and a restart of the relay.
import { expect, test } from 'vitest';
import { PAUSE } from '../../pausing-proxy.ts';
import { CONNECTED, pairedHosts } from '../cluster.ts';
import { cut } from '../firewall.ts';

const FAULTS = {
  "packets dropped on the surface's side": ({ surface, relay }) => cut(surface, relay.host),
  "packets dropped on the engine's side": ({ engine, relay }) => cut(engine.host, relay.host),
  'a relay that restarts': async ({ relay }) => {
    await relay.kill();
    return { heal: () => relay.launch() };
  },
};

test.for(Object.keys(FAULTS))('T2, C1: despite %s, a reply is complete and a tool runs once', async (fault) => {
  const hosts = await pairedHosts();
  const { engine, model, chat } = hosts;
  const command = 'echo ran >>runs.txt; until [ -e go ]; do sleep 0.1; done; echo finished | tee finished.txt';
  await model.script('run the build', [
    { calls: [{ tool: 'bash', args: { command } }] },
    { text: `One, two, three,${PAUSE} four, five, six.` },
  ]);
  const window = await chat();
  await window.send('run the build');
  await window.allow();

  await expect.poll(() => engine.host.read('runs.txt')).toBe('ran\n');
  const midTool = await FAULTS[fault](hosts);
  await engine.host.write('go', '');
  await expect.poll(() => engine.host.read('finished.txt')).toBe('finished\n');
  expect(await window.shows('reconnecting to')).not.toContain('One, two');
  await midTool.heal();
  await window.shows('One, two, three,');
  await window.shows(CONNECTED);

  const midReply = await FAULTS[fault](hosts);
  await model.resume();
  await expect.poll(() => engine.entries('end')).toMatchObject([{ outcome: 'done' }]);
  expect(await window.shows('reconnecting to')).not.toContain('four');
  await midReply.heal();

  const screen = await window.shows('One, two, three, four, five, six.');
  expect(screen.match(/One, two/g)).toHaveLength(1);
  expect(await engine.replies()).toEqual(['One, two, three, four, five, six.']);
  expect(await engine.host.read('runs.txt')).toBe('ran\n');
  expect(await model.requests()).toMatchObject([{ step: 0 }, { step: 1 }]);
});
