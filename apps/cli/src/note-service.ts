// Creates the note service, connected to this machine's transports and paired devices.
import type { DialOptions } from '@belay/client';
import { pairedDevices } from '@belay/engine/paired';
import { NoteService, NoteStore, type Route } from '@belay/notes';
import { isGivenName } from '@belay/secure/name';
import { deviceName } from '@belay/transports/local';
import { noteRefusals } from '@belay/wire';
import type { Context } from './context.ts';
import { Input } from './input.ts';

export function createNoteService(
  context: Context,
  store: NoteStore = new NoteStore(context.home),
  env = process.env,
): NoteService {
  return new NoteService(store, {
    label: deviceName(),
    isMachine: isGivenName,
    devices: () => pairedDevices(context.home),
    reach: (route) => connectByRoute(context, route, env),
  });
}

async function connectByRoute(
  context: Context,
  { kind, address }: Route,
  env: NodeJS.ProcessEnv,
): Promise<DialOptions> {
  if (kind === 'ssh')
    return (await import('./connect/over-ssh.ts')).connectOverSsh(context, address, { batch: true, env });
  const [{ findMachine }, { connectByName }] = await Promise.all([
    import('@belay/transports/relay'),
    import('./connect/by-name.ts'),
  ]);
  // Standard input holds the note, so it cannot be read for a pairing code.
  if (!findMachine(context.home.root, address)) throw noteRefusals.notPaired(address);
  return connectByName(context, address, undefined, new Input());
}
