// This machine and those that it knows, as the places that a conversation can be moved to or followed to.
import { existsSync } from 'node:fs';
import type { DirectoryEntry, EngineConnection, MachineDirectory } from '@belay/client';
import { diskFiles } from '@belay/files';
import { deviceName } from '@belay/transports/local';
import type { Context } from '../context.ts';
import { type Destination, type DestinationFlags, resolveDestination } from './destination.ts';

/** What a terminal with windows does about a dial that may need it. */
interface WindowHooks {
  /** Awaited before the dial. */
  prompting(destination: Destination): unknown;
  keep(dialled: Destination & { readonly flags: DestinationFlags }, connection: EngineConnection): void;
}

export class KnownMachines implements MachineDirectory {
  readonly #context: Context;
  readonly #hooks: WindowHooks | undefined;
  readonly #flags = new WeakMap<DirectoryEntry, DestinationFlags>();

  constructor(context: Context, hooks?: WindowHooks) {
    this.#context = context;
    this.#hooks = hooks;
  }

  async list(): Promise<DirectoryEntry[]> {
    const { listKnownMachines } = await import('./known-machines.ts');
    const others = listKnownMachines(this.#context).map(({ name, address, flags }) =>
      this.create(name, flags, address),
    );
    return [this.create(deviceName(), {}), ...others];
  }

  resolveUnlisted(typed: string): DirectoryEntry {
    return this.create(typed, { host: typed }, typed);
  }

  flagsOf(machine: DirectoryEntry): DestinationFlags {
    return this.#flags.get(machine) ?? {};
  }

  create(name: string, flags: DestinationFlags, address?: string): DirectoryEntry {
    const context = this.#context;
    const hooks = this.#hooks;
    let prompted: Destination | undefined;
    const keep = (connection: EngineConnection): void =>
      prompted ? hooks?.keep({ ...prompted, flags }, connection) : connection.close();
    const entry: DirectoryEntry = {
      name,
      address,
      option: address === undefined ? undefined : `${flags.host === undefined ? '--at' : '--host'} ${name}`,
      route: flags.host === undefined ? undefined : { via: 'ssh', address: flags.host },
      keep: hooks && flags.host !== undefined ? keep : undefined,
      prepare: async ({ mayPrompt }) => {
        // A machine that has never had an engine owns no conversation, so a search does not start one there.
        if (address === undefined && !mayPrompt && !existsSync(context.home.engineStore))
          return context.runningEngine();
        const destination = await resolveDestination(context, {
          ...flags,
          batch: !mayPrompt || flags.at !== undefined,
        });
        if (mayPrompt) {
          prompted = destination;
          await hooks?.prompting(destination);
        }
        return { ...destination, files: diskFiles(context.home, address !== undefined) };
      },
    };
    this.#flags.set(entry, flags);
    return entry;
  }
}
