// Turns `--host`, `--at` and `--relay` into the engine that a command connects to, and the workspace folder there.
import type { DialOptions, WindowOptions } from '@belay/client';
import type { TerminalOptions } from '@belay/terminal';
import { final } from '@belay/wire';
import { type Context, omitUndefined } from '../context.ts';
import { Input } from '../input.ts';
import type { NoteCollection } from './collect-notes.ts';

export interface DestinationFlags {
  readonly host?: string;
  readonly at?: string;
  readonly relay?: string;
}

export interface DestinationOptions extends DestinationFlags {
  /**
   * Never prompts, reads stdin or writes to the terminal. Where it would have asked, the call or the dial fails with a
   * final refusal that `needsLogin` recognizes.
   */
  readonly batch?: boolean;
  /** Whether reaching an ssh host adds it to `belay machines`. By default it does, except with `batch`. */
  readonly remember?: boolean;
}

export interface Destination
  extends DialOptions,
    NoteCollection,
    Pick<TerminalOptions, 'share'>,
    Pick<WindowOptions, 'machineName' | 'machineOption'> {
  readonly dir: string;
  /** The environment for tools. It is set only when the engine is on this machine. */
  readonly environment?: Record<string, string>;
  /** True if this command has just paired the device. */
  readonly paired?: boolean;
}

export async function resolveDestination(
  context: Context,
  { host, at, relay, batch = false, remember = !batch }: DestinationOptions,
  input: Input = new Input(),
): Promise<Destination> {
  if (at === undefined && relay !== undefined) {
    throw final('usage', '--relay is for --at: add --at NAME, or leave it out to work on this machine.');
  }
  const complete = async (kind: 'machine' | 'ssh', remote: Destination): Promise<Destination> => {
    const [{ createNoteCollection }, { nameMachine }] = await Promise.all([
      import('./collect-notes.ts'),
      import('./machine-names.ts'),
    ]);
    const address = remote.transport.machine ?? '';
    const notes = createNoteCollection(context.home, kind, address);
    const machineName = nameMachine(context.home, { via: kind === 'ssh' ? 'ssh' : 'relay', address });
    const machineOption = `${kind === 'ssh' ? '--host' : '--at'} ${machineName}`;
    const onConnected: DialOptions['onConnected'] = async (connection) => {
      await Promise.all([remote.onConnected?.(connection), notes.onConnected?.(connection)]);
    };
    return { ...remote, ...notes, onConnected, machineName, machineOption };
  };
  if (host !== undefined) {
    const { connectToHost } = await import('./over-ssh.ts');
    return complete('ssh', connectToHost(context, host, { batch, remember }));
  }
  if (at === undefined) return { ...context.engine(), dir: context.folder, environment: omitUndefined(process.env) };
  const [name = '', ...dir] = at.split(':');
  const { connectByName, resolveMachineName } = await import('./by-name.ts');
  const machine = resolveMachineName(context.home, name);
  const dialOptions = await connectByName(context, machine, relay, batch ? undefined : input);
  return complete('machine', { ...dialOptions, dir: dir.join(':') });
}
