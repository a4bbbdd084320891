// Fuzzes a relay's room from unauthenticated sockets. The engine and a paired window must stay connected, and must
// receive only their own traffic.
import assert from 'node:assert/strict';
import { type ConnectRequest, Room, type SocketState } from '@belay/relay';
import { decodeRecords, encodeRecords, READY, type RelayRecord } from '@belay/relay/ends';
import { generateKeys, issueTicket, type Keys, proveName } from '@belay/secure';
import type { Bytes } from '@belay/wire';
import type { Attempt, Target } from '../target.ts';

const NAME = 'otter-lamp-42';

interface Socket {
  readonly heard: (Bytes | string)[];
  state?: SocketState | undefined;
  closed?: true;
}

export const target: Target = async (): Promise<Attempt> => {
  const [owner, thief] = [await generateKeys(), await generateKeys()];
  const ticket = await issueTicket(owner, NAME, 'd'.repeat(64));

  return async (mangler): Promise<string> => {
    const room = emptyRoom();
    const enter = async (arrival: ConnectRequest): Promise<Socket> => {
      const socket: Socket = { heard: [] };
      (await room.admit(arrival))(socket);
      return socket;
    };
    const engine = await enter({ role: 'engine', name: NAME });
    await room.message(engine, await claim(engine, owner));
    const window = await enter({ role: 'window', name: NAME, ticket });
    const id = window.state?.role === 'window' ? window.state.id : assert.fail('a good ticket was refused');

    for (let count = 0; count < 20; count++) {
      const forged = mangler.text(ticket, ['x', ' ', '%', '\0']).slice(0, 16_000);
      const other = await enter(
        mangler.oneOf<ConnectRequest>([
          { role: 'engine', name: NAME },
          { role: 'window', name: NAME, ticket: undefined },
          { role: 'window', name: NAME, ticket: forged },
        ]),
      );
      const record = encodeRecords([{ kind: 'data', window: id, bytes: mangler.noise(9) }]);
      const words = [record, mangler.bytes(record), new Uint8Array(70_000), READY, await claim(other, thief)];
      for (const word of mangler.several(3, () => mangler.oneOf(words))) await room.message(other, word);
      if (mangler.chance(0.3)) room.leave(other);
    }
    assert(!engine.closed && !window.closed, 'an honest socket was closed');
    assert.equal(window.heard.length, 1, 'the window heard a stranger');
    const trunk = engine.heard.flatMap((each) =>
      typeof each === 'string' ? [] : (decodeRecords(each) ?? assert.fail()),
    );
    assert(!trunk.some((record) => record.kind === 'data' || record.window === id), 'a stranger passed for a window');

    const records = mangler.several(4, (): RelayRecord => ({ kind: 'data', window: id, bytes: mangler.noise(5) }));
    const spoiled = mangler.bytes(encodeRecords(records));
    await room.message(engine, spoiled);
    assert.equal(Boolean(engine.closed), decodeRecords(spoiled) === undefined);
    return engine.closed ? 'refused' : 'carried';
  };
};

async function claim({ heard: [challenge] }: Socket, keys: Keys): Promise<string> {
  return `take ${'0'.repeat(16)} ${await proveName(keys, NAME, String(challenge).split(' ')[1] ?? '')}`;
}

function emptyRoom(): Room<Socket> {
  let pinned: string | undefined;
  return new Room<Socket>(
    {
      now: () => 0,
      pinnedKey: () => pinned,
      pin: (key) => {
        pinned = key;
      },
      getState: (socket) => socket.state,
      setState: (socket, state) => Object.assign(socket, { state }),
      send: (socket, message) => socket.heard.push(message),
      close: (socket) => Object.assign(socket, { closed: true }),
      backlog: () => 0,
      lastPing: () => 0,
    },
    [],
  );
}
