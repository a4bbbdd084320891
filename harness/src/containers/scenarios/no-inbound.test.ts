// An engine behind a firewall needs no open port.
import { expect, test } from 'vitest';
import { pairedHosts } from '../cluster.ts';
import { countRefusedPackets, openPort } from '../firewall.ts';

test('E1: an engine that accepts no inbound connections is reached by name', async () => {
  const { engine, model, relay, surface, chat } = await pairedHosts();
  const dialSsh = (from, seconds) =>
    from.tryRun(`socat -u TCP:${engine.host.address}:22,connect-timeout=${seconds},readbytes=7 -`);
  await model.script('leave a mark', [
    { calls: [{ tool: 'write', args: { path: 'mark.txt', content: 'reached\n' } }] },
    { text: 'It is marked.' },
  ]);

  for (const host of [surface, relay.host]) {
    const before = await countRefusedPackets(engine.host);
    expect(await dialSsh(host, 1)).toMatchObject({ status: 1, stderr: expect.stringContaining('timed out') });
    expect(await countRefusedPackets(engine.host)).toBeGreaterThan(before);
  }
  const window = await chat();
  await window.send('leave a mark');
  await window.shows('It is marked.');

  expect(await engine.host.read('mark.txt')).toBe('reached\n');
  const owner = `pid=${await engine.pid()},`;
  expect(await engine.host.run('ss --listening --unix --processes')).toContain(owner);
  expect(await engine.host.run('ss --listening --tcp --udp --processes')).not.toContain(owner);

  // Check that the firewall blocked the connections, rather than a wrong address or a dead sshd.
  await openPort(engine.host, 22);
  expect(await dialSsh(surface, 30)).toMatchObject({ status: 0, stdout: 'SSH-2.0' });
});
