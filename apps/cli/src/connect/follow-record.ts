// Reads a moved conversation's forwarding record, and finds its owner among the machines that this device knows.
import { connect } from '@belay/client';
import { findOwner, findSummary } from '@belay/client/follow';
import { SqliteDeviceStore } from '@belay/files';
import type { Context } from '../context.ts';
import { remark, shortenId } from '../output.ts';
import { type DestinationFlags, resolveDestination } from './destination.ts';
import { KnownMachines } from './machine-directory.ts';

/** Resolves with the flags that reach the owner, or with undefined if there is no record. */
export async function followRecord(
  context: Context,
  prefix: string,
  flags: DestinationFlags,
): Promise<DestinationFlags | undefined> {
  const destination = await resolveDestination(context, flags);
  const { connection, greeting } = await connect(destination);
  const directory = new KnownMachines(context);
  const store = new SqliteDeviceStore(context.home);
  try {
    const { id: conversation, moved: forwarding } = (await findSummary(greeting, prefix)) ?? {};
    if (!conversation || !forwarding) return undefined;
    const source = { engine: connection, machine: destination.machineName ?? greeting.welcome.machine };
    const owner = await findOwner({ directory, store, conversation, forwarding, source });
    owner.connection.close();
    remark(`Conversation ${shortenId(conversation)} is now on ${owner.machine.name}.`);
    return directory.flagsOf(owner.machine);
  } finally {
    connection.close();
    store.close();
  }
}
