// The guard from end to end with nothing scripted: the built command, the SDK's client and the reference server.
import { expect, onTestFinished, test } from 'vitest';
import { EVERYTHING } from '../../agent/mcp-servers.ts';
import { Machine } from '../../machine.ts';
import { connect, textOf, wrapServer, writePolicy } from '../mcp-client.ts';

test('a wrapped server shows an allowed call, a denied one, a budget of three and seven receipts', async () => {
  const machine = new Machine();
  const block = { tool_access: { block: ['get-env'] } };
  writePolicy(machine, { ...block, velocity: { max_invocations_per_window: 3, window_secs: 3600 } });
  const client = await connect(wrapServer(machine, EVERYTHING));
  onTestFinished(() => client.close().then(() => machine.close()));
  const call = async (name: string, args = {}) => textOf(await client.callTool({ name, arguments: args }));

  for (const a of [1, 2, 3]) expect(await call('get-sum', { a, b: 10 })).toContain(`is ${a + 10}`);
  for (const a of [4, 5]) expect(await call('get-sum', { a, b: 10 })).toMatch(/^Denied by rules\.velocity/);

  writePolicy(machine, block);
  expect(await call('echo', { message: 'on belay' })).toBe('Echo: on belay');
  expect(await call('get-env')).toMatch(/^Denied by rules\.tool_access\.block/);

  const { status, stdout } = await machine.run(['replay', '1h']);
  expect(stdout.trimEnd().split('\n').at(-1)).toBe('verified 7/7 · invalid 0 · allow 4 · deny 3');
  expect(status).toBe(0);
});
