// Pairing and a first turn, as the relay's operator sees them.
import { expect, test } from 'vitest';
import { CONNECTED, threeHosts } from '../cluster.ts';
import { startWiretap } from '../wiretap.ts';

test('S1, S2: a device pairs and takes a turn, which the engine stores and the relay cannot read', async () => {
  const { engine, model, relay, surface } = await threeHosts();
  const tap = await startWiretap(relay);
  await model.script('write down the marmalade', [
    { calls: [{ tool: 'write', args: { path: 'recipe.txt', content: 'seville oranges\n' } }] },
    { text: 'The recipe is on the shelf.' },
  ]);
  const { name, code } = await engine.serve({ url: tap.url, token: relay.token });

  const window = await surface.window(`belay chat --at ${name} --relay ${tap.url}`);
  await window.shows(`Pairing code from ${name}`);
  await window.type(code);
  await window.press('Enter');
  await window.shows(CONNECTED);
  await window.send('write down the marmalade');
  await window.shows('The recipe is on the shelf.');

  expect(await engine.host.read('recipe.txt')).toBe('seville oranges\n');
  expect(await engine.host.findFilesContaining('marmalade')).toContainEqual(
    expect.stringContaining('.belay/engine.db'),
  );
  for (const host of [surface, relay.host]) expect(await host.run('find ~ -name "engine.db*"')).toBe('');
  expect(await surface.findFilesContaining(relay.token)).toEqual([]);

  const flows = await tap.flows();
  const traffic = Buffer.concat(flows.flatMap(({ head, messages }) => [Buffer.from(head), ...messages]));
  const talkative = flows.filter(({ messages }) => messages.length > 3);
  expect(talkative.length, 'both ways, on both sides').toBeGreaterThanOrEqual(4);
  expect(traffic.includes(name)).toBe(true);
  expect(await relay.host.run('find storage -name "*.sqlite"')).not.toBe('');
  for (const secret of ['marmalade', 'seville', 'recipe', '/home/dev', 'surface', code, code.replaceAll('-', '')]) {
    expect(traffic.includes(secret), `${secret} in the traffic`).toBe(false);
    expect(await relay.host.findFilesContaining(secret), secret).toEqual([]);
  }
});
