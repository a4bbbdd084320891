// Turns `--host`, `--at` and `--relay` into the engine that a command connects to, and the workspace folder there.
import type { DialOptions } from '@belay/client';
import type { TerminalOptions } from '@belay/terminal';
import { final } from '@belay/wire';
import type { Collecting } from './collecting.ts';
import { type Context, definedOf } from './context.ts';
import type { Input } from './input.ts';

export interface PlaceFlags {
  readonly host?: string;
  readonly at?: string;
  readonly relay?: string;
}

export interface Place extends DialOptions, Collecting, Pick<TerminalOptions, 'share'> {
  readonly dir: string;
  /** The environment for tools. It is set only when the engine is on this machine. */
  readonly environment?: Record<string, string>;
  /** True if this command has just paired the device. */
  readonly paired?: boolean;
}

export async function placeOf(context: Context, { host, at, relay }: PlaceFlags, input: Input): Promise<Place> {
  if (at === undefined && relay !== undefined) {
    throw final('usage', '--relay is for --at: add --at NAME, or leave it out to work on this machine.');
  }
  if (host !== undefined) return afar(context, 'ssh', (await import('./over-ssh.ts')).reachOverSsh(context, host));
  if (at === undefined) return { ...context.engine(), dir: context.folder, environment: definedOf(process.env) };
  const [name = '', ...dir] = at.split(':');
  const { reachByName } = await import('./by-name.ts');
  const reach = await reachByName(context, name.trim().toLowerCase(), relay, input);
  return afar(context, 'machine', { ...reach, dir: dir.join(':') });
}

async function afar({ home }: Context, kind: 'machine' | 'ssh', place: Place): Promise<Place> {
  const { collecting } = await import('./collecting.ts');
  return { ...place, ...collecting(home, kind, place.transport.machine ?? '') };
}
