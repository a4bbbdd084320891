// Turns `--host`, `--at` and `--relay` into the engine that a command connects to, and the workspace folder there.
import type { DialOptions } from '@belay/client';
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

export interface Destination extends DialOptions, NoteCollection, Pick<TerminalOptions, 'share'> {
  readonly dir: string;
  /** The environment for tools. It is set only when the engine is on this machine. */
  readonly environment?: Record<string, string>;
  /** True if this command has just paired the device. */
  readonly paired?: boolean;
}

export async function resolveDestination(
  context: Context,
  { host, at, relay }: DestinationFlags,
  input: Input = new Input(),
): Promise<Destination> {
  if (at === undefined && relay !== undefined) {
    throw final('usage', '--relay is for --at: add --at NAME, or leave it out to work on this machine.');
  }
  const withNotes = async (kind: 'machine' | 'ssh', remote: Destination): Promise<Destination> => {
    const { createNoteCollection } = await import('./collect-notes.ts');
    return { ...remote, ...createNoteCollection(context.home, kind, remote.transport.machine ?? '') };
  };
  if (host !== undefined) return withNotes('ssh', (await import('./over-ssh.ts')).connectOverSsh(context, host));
  if (at === undefined) return { ...context.engine(), dir: context.folder, environment: omitUndefined(process.env) };
  const [name = '', ...dir] = at.split(':');
  const { connectByName } = await import('./by-name.ts');
  const dialOptions = await connectByName(context, name.trim().toLowerCase(), relay, input);
  return withNotes('machine', { ...dialOptions, dir: dir.join(':') });
}
