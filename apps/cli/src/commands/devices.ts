// `belay devices` and `belay devices revoke`. Both open the store directly, because no request can revoke (S4).
import { askFor } from '@belay/client';
import { ago } from '@belay/client/time';
import { Store } from '@belay/engine';
import { isHeld, refuseIfHeldElsewhere } from '@belay/home';
import { keysPath, loadKeys, machineName } from '@belay/transports/relay';
import { systemClock } from '@belay/wire';
import type { Context } from '../context.ts';
import { formatTable, print, printJson, tildify } from '../output.ts';

export async function devices(context: Context, { json }: { readonly json?: boolean }): Promise<undefined> {
  const name = machineName(await loadKeys(context.home.root));
  const key = keysPath(context.home.root);
  const paired = withStore(context, (store) => store.devices.list());
  if (json) {
    const time = (at: number | undefined): string | null => (at === undefined ? null : new Date(at).toISOString());
    const devices = paired.map(({ name, id, paired, used }) => ({
      name,
      id,
      paired: time(paired),
      lastUsed: time(used),
    }));
    printJson({ name, key, devices });
    return;
  }
  const rows = paired.map(({ name, paired, used }) => [name, ago(paired), used === undefined ? 'never' : ago(used)]);
  print(`This machine is ${name}. Its key is in ${tildify(key)}.\n`);
  print(rows.length > 0 ? formatTable([['device', 'paired', 'last used'], ...rows]) : 'No device is paired with it.');
}

export async function revoke(context: Context, name: string): Promise<undefined> {
  const device = withStore(context, (store) => store.devices.revoke(name));
  if (isHeld(context.home)) await askFor(context.runningEngine(), { type: 'recheck' }, 'welcome');
  print(`${device.name} is revoked: its windows are cut off, and what it had queued is withdrawn.`);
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
