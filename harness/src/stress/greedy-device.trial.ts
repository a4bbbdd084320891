// E6: a paired device that asks for ever more is refused, while the engine stays small and serves its other windows.
import { Draft, newId } from '@belay/conversation';
import { findMachine, loadKeys, relayTransport } from '@belay/transports/relay';
import { Connection, engineMessages, PROTOCOL, type Stream, systemClock } from '@belay/wire';
import { memoryMiB } from '../bench/process-usage.ts';
import { open, talk, test } from '../journeys/testbed.ts';

const MIB = 1024 * 1024;
/** The device's 128 MiB, and two copies as garbage, since a message is decrypted and then joined. */
const GROWTH_MIB = 3 * 128;
const CONNECTIONS = 8;
const STREAMS = 40;

async function waitFor(stream: Stream, type: string): Promise<void> {
  for await (const message of stream.read(engineMessages)) if (message.type === type) return;
}

const onEach = (connections: Connection[], act: (connection: Connection) => Promise<unknown>) =>
  connections.flatMap((connection) => Array.from({ length: STREAMS }, () => act(connection)));

/** Each returns a promise for each stream, which settles once the engine has served or refused it. */
const DEMANDS: Record<string, (connections: Connection[]) => Promise<unknown>[]> = {
  'large drafts': ([connection]) => [
    (async () => {
      const stream = connection.open<{ type: string }>({ type: 'open', mode: 'new', conversation: 'drafts' });
      stream.send({ type: 'join', window: newId(), first: false });
      for (let count = 0; count < 200; count++) {
        const draft = new Draft(newId());
        draft.setText('x'.repeat(MIB));
        stream.send({ type: 'draft', id: draft.id, data: draft.encode() });
        await waitFor(stream, 'draft');
      }
    })(),
  ],
  'unread drafts': (connections) =>
    onEach(connections, (each) => waitFor(each.open({ type: 'open', mode: 'new', conversation: 'drafts' }), 'page')),
  'large messages': (connections) =>
    onEach(connections, async (each) => {
      const stream = each.open({ type: 'open', mode: 'new', conversation: 'messages' });
      stream.send({ type: 'unknown', data: new Uint8Array(2 * MIB) });
      await stream.drained();
      if (!stream.open) await stream.waitForEnd();
    }),
  conversations: (connections) =>
    onEach(connections, (each) => waitFor(each.open({ type: 'open', mode: 'new', conversation: newId() }), 'page')),
};

test('a greedy device is refused, and the engine stays small', async ({ testbed, expect }) => {
  const { local, remote, name } = await testbed.pair();
  const window = await open(remote, []);
  const engine = Number(await remote.enginePid());
  const [machine, keys] = [findMachine(local.belayHome, name), await loadKeys(local.belayHome)];
  const dial = async (): Promise<Connection> => {
    const transport = relayTransport({ machine, keys, clock: systemClock, env: {} });
    const connection = new Connection(transport.dial, systemClock, { ended: () => {} });
    const build = { version: '0.0.0', time: 0 };
    await waitFor(connection.open({ type: 'hello', protocol: PROTOCOL, oldest: PROTOCOL, build }), 'welcome');
    connection.ping();
    return connection;
  };
  const before = memoryMiB(engine).resident;
  const refusals = new Set<string>();
  for (const [what, demand] of Object.entries(DEMANDS)) {
    const connections = await Promise.all(Array.from({ length: CONNECTIONS }, dial));
    const outcomes = await Promise.allSettled(demand(connections));
    const refused = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason.code] : []));
    for (const code of refused) refusals.add(code);
    await talk(window, `amid ${what}`);
    console.log(`${what}: ${refused.length} of ${outcomes.length} refused;`, { before, ...memoryMiB(engine) });
    for (const connection of connections) connection.close();
  }
  expect([...refusals]).toEqual(expect.arrayContaining(['memory-limit', 'too-many-conversations']));
  expect(memoryMiB(engine).peak - before).toBeLessThan(GROWTH_MIB);
});
