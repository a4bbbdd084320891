// Sets up an engine, a relay and a device that each run 0.1.1 or this build.
import type { Testbed } from '../journeys/testbed.ts';
import { BUNDLE, type Command, type Machine } from '../machine.ts';
import { bundleOf } from './releases.ts';

export const BUNDLES = { old: bundleOf('0.1.1'), new: BUNDLE } as const;
type Age = keyof typeof BUNDLES;
export type Mix = Readonly<Record<'window' | 'relay' | 'engine', Age>>;

const AGES: readonly Age[] = ['old', 'new'];

/** Every mix that has both builds in it. */
export const MIXES: readonly Mix[] = AGES.flatMap((window) =>
  AGES.flatMap((relay) => AGES.map((engine) => ({ window, relay, engine }))),
).filter((mix) => new Set(Object.values(mix)).size > 1);

/** Runs `belay relay`, which also serves its build's page. */
export async function startRelay(
  host: Machine,
  bundle: string,
  port = '0',
): Promise<{ url: string; command: Command }> {
  const command = host.start(['relay', '--listen', `127.0.0.1:${port}`], { bundle });
  const [, url = ''] = await command.says(/listening on (\S+),/);
  return { url, command };
}

export async function pairMix(testbed: Testbed, { window, relay, engine }: Mix): ReturnType<Testbed['pair']> {
  const { url } = await startRelay(testbed.device(), BUNDLES[relay]);
  const [remote, local] = [testbed.machine({ bundle: BUNDLES[engine] }), testbed.device({ bundle: BUNDLES[window] })];
  return testbed.pair({ remote, local, via: { remote: url, local: url } });
}
