// Reads a moved conversation's forwarding record, and finds its owner among the machines that this device knows.
import { connect } from '@belay/client';
import { findOwner, findSummary, listAddressesOf } from '@belay/client/follow';
import { SqliteDeviceStore } from '@belay/files';
import { Refusal } from '@belay/wire';
import type { Context } from '../context.ts';
import { remark, shortenId } from '../output.ts';
import { type DestinationFlags, type DestinationOptions, resolveDestination } from './destination.ts';
import { KnownMachines } from './machine-directory.ts';

/** Resolves with the flags that reach the owner, or with undefined if there is no record. */
export async function followRecord(
  context: Context,
  prefix: string,
  flags: DestinationOptions,
): Promise<DestinationFlags | undefined> {
  const destination = await resolveDestination(context, flags);
  const { connection, greeting } = await connect(destination);
  const directory = new KnownMachines(context);
  const store = new SqliteDeviceStore(context.home);
  try {
    const { id: conversation, moved: forwarding } = (await findSummary(greeting, prefix)) ?? {};
    if (!conversation || !forwarding) return undefined;
    const source = { engine: connection, machine: destination.machineName ?? greeting.welcome.machine };
    const machine = await findOwner({ directory, store, conversation, forwarding, source }).then(
      (owner) => {
        owner.connection.close();
        return owner.machine;
      },
      async (error: unknown) => {
        // The search never prompts. At a terminal, the command's own dial can ask for the host's password.
        const known = await listAddressesOf(directory, store, forwarding.engine);
        const host = known.find(({ route }) => route?.via === 'ssh');
        const isUnreached = error instanceof Refusal && error.code === 'moved-unreachable';
        if (isUnreached && host && forwarding.isStarted && process.stdin.isTTY && !flags.batch) return host;
        throw error;
      },
    );
    remark(`Conversation ${shortenId(conversation)} is now on ${machine.name}.`);
    return directory.flagsOf(machine);
  } finally {
    connection.close();
    store.close();
  }
}
