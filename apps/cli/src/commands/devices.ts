// `belay devices` and `belay devices revoke`. Both open the store directly, because no request can revoke (S4).
import { askFor } from '@belay/client';
import { formatTimeLeft } from '@belay/client/shares';
import { ago } from '@belay/client/time';
import { Store } from '@belay/engine';
import { isHeld, refuseIfHeldElsewhere } from '@belay/home';
import { keysPath, loadKeys, machineName } from '@belay/transports/relay';
import { shareRefusals, systemClock } from '@belay/wire';
import type { Context } from '../context.ts';
import { formatTable, print, printJson, shortenId, tildify } from '../output.ts';

/** No device's name has a colon, so no guest can pass for a device. */
const GUEST = 'guest:';

export async function devices(context: Context, { json }: { readonly json?: boolean }): Promise<undefined> {
  const name = machineName(await loadKeys(context.home.root));
  const key = keysPath(context.home.root);
  const [paired, shares] = withStore(context, (store) => [store.devices.list(), store.shares.list()] as const);
  if (json) {
    const time = (at: number | undefined): string | null => (at === undefined ? null : new Date(at).toISOString());
    const devices = paired.map(({ name, id, paired, used }) => ({
      name,
      id,
      paired: time(paired),
      lastUsed: time(used),
    }));
    const guests = shares.map(({ name, conversation, guest, expires }) => ({
      name: GUEST + name,
      conversation,
      joined: guest !== null,
      expires: time(expires),
    }));
    printJson({ name, key, devices, guests });
    return;
  }
  const rows = paired.map(({ name, paired, used }) => [name, ago(paired), used === undefined ? 'never' : ago(used)]);
  print(`This machine is ${name}. Its key is in ${tildify(key)}.\n`);
  print(rows.length > 0 ? formatTable([['device', 'paired', 'last used'], ...rows]) : 'No device is paired with it.');
  const guests = shares.map(({ name, conversation, guest, guesses, expires }) => [
    GUEST + name,
    shortenId(conversation),
    guest ? 'yes' : guesses > 0 ? 'not yet' : 'no, wrong codes',
    formatTimeLeft(expires, Date.now()),
  ]);
  if (guests.length > 0) print(`\n${formatTable([['guest', 'can watch', 'joined', 'expires in'], ...guests])}`);
}

export async function revoke(context: Context, name: string): Promise<undefined> {
  const sentence = withStore(context, (store) => revokeInStore(store, name));
  if (isHeld(context.home)) await askFor(context.runningEngine(), { type: 'recheck' }, 'welcome');
  print(sentence);
}

/** A guest's name needs its prefix only if a device has the same name. */
function revokeInStore({ devices, shares }: Store, name: string): string {
  const hasPrefix = name.toLowerCase().startsWith(GUEST);
  const share = devices.findByName(name) ? undefined : shares.findByName(hasPrefix ? name.slice(GUEST.length) : name);
  if (share) {
    shares.end([share], 'ended');
    return `${GUEST}${share.name} is revoked: the share has ended, and its windows are cut off.`;
  }
  if (hasPrefix) throw shareRefusals.noGuest(name);
  return `${devices.revoke(name).name} is revoked: its windows are cut off, and what it had queued is withdrawn.`;
}

function withStore<T>({ home }: Context, use: (store: Store) => T): T {
  refuseIfHeldElsewhere(home);
  const store = Store.open(home.engineStore, systemClock);
  try {
    return use(store);
  } finally {
    store.close();
  }
}
