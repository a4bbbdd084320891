// Turns a command's flags into the engine that it is about, and the workspace there.
import type { Reach } from '@belay/client';
import { final } from '@belay/wire';
import { type Context, definedOf } from './context.ts';
import type { Input } from './input.ts';

export interface PlaceFlags {
  readonly at?: string;
  readonly relay?: string;
}

export interface Place extends Reach {
  readonly dir: string;
  /** For the tools of an engine on this machine. */
  readonly environment?: Record<string, string>;
  /** This command has just paired the device. */
  readonly paired?: boolean;
}

export async function placeOf(context: Context, { at, relay }: PlaceFlags, input: Input): Promise<Place> {
  if (at === undefined && relay !== undefined) {
    throw final('usage', '--relay is for --at: add --at NAME, or leave it out to work on this machine.');
  }
  if (at === undefined) return { ...context.engine(), dir: context.folder, environment: definedOf(process.env) };
  const [name = '', ...dir] = at.split(':');
  const { reachByName } = await import('./by-name.ts');
  return { ...(await reachByName(context, name.trim().toLowerCase(), relay, input)), dir: dir.join(':') };
}
