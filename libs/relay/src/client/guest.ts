// A guest's end of a share. The guest makes a key for that share alone, so the device's own pairings are untouched.
import { type Cipher, generateStoredKeys, importKeys, type StoredKeys } from '@belay/secure';
import { type Clock, guestRefusals, type PipeListener, type Refusal, type Transport } from '@belay/wire';
import type { ShareLink } from '../share-link.ts';
import { pairThrough } from './pair.ts';
import type { Connect } from './relay-socket.ts';
import { type Machine, transportThrough } from './window-pipe.ts';

export { formatShareLink, readShareLink, type ShareLink } from '../share-link.ts';

export interface GuestOptions {
  readonly link: ShareLink;
  /** The device's storage, which keeps the guest's key. */
  readonly store: {
    get(key: string): Promise<Uint8Array | undefined>;
    write(changes: readonly (readonly [string, Uint8Array])[], durability: 'synced'): Promise<void>;
  };
  readonly connect: Connect;
  readonly cipher: Cipher;
  readonly clock: Clock;
}

interface Pass {
  readonly keys: StoredKeys;
  /** Set once the code has been accepted. */
  readonly machine?: Machine;
}

/** Returns the way to the shared conversation, if this device has already accepted the invitation. */
export async function findGuestTransport(options: GuestOptions): Promise<Transport | undefined> {
  const pass = await readPass(options);
  return pass?.machine && createTransport(options, pass.keys, pass.machine);
}

/** `guestName` is what the owner sees. */
export async function acceptInvitation(
  options: GuestOptions,
  guestName: string,
  askCode: () => Promise<string>,
): Promise<Transport> {
  const keys = (await readPass(options))?.keys ?? (await generateStoredKeys());
  // The key is saved first, so that it can try again if the engine has taken it and the reply is lost.
  await savePass(options, { keys });
  const guest = { keys: await importKeys(keys), deviceName: guestName, askCode };
  const machine = await pairThrough({ ...options, ...options.link, ...guest });
  await savePass(options, { keys, machine });
  return createTransport(options, keys, machine);
}

async function createTransport(options: GuestOptions, keys: StoredKeys, machine: Machine): Promise<Transport> {
  const { dial } = transportThrough({ ...options, machine, keys: await importKeys(keys) });
  // A paired device would be told to run commands on that machine.
  const reword = (why: Refusal): Refusal => {
    if (why.code === 'not-paired') return guestRefusals.over('ended');
    return why.code === 'not-connected' ? guestRefusals.notConnected(machine.name) : why;
  };
  const forGuest = (listener: PipeListener): PipeListener => ({
    frame: (frame) => listener.frame(frame),
    parked: (why) => listener.parked?.(reword(why)),
    ended: (why) => listener.ended(reword(why)),
  });
  return { machine: machine.name, dial: (listener) => dial(forGuest(listener)) };
}

const passKey = ({ invitation }: ShareLink): string => `guest/${invitation}`;

async function readPass({ store, link }: GuestOptions): Promise<Pass | undefined> {
  const bytes = await store.get(passKey(link));
  return bytes && JSON.parse(new TextDecoder().decode(bytes));
}

function savePass({ store, link }: GuestOptions, pass: Pass): Promise<void> {
  return store.write([[passKey(link), new TextEncoder().encode(JSON.stringify(pass))]], 'synced');
}
