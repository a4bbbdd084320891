// `belay relay release`.
import { relayUrl, releaseName } from '@belay/transports/relay';
import type { Context } from '../../context.ts';
import { print } from '../../output.ts';

export async function relayRelease(
  context: Context,
  typed: string,
  flags: { readonly relay?: string },
): Promise<undefined> {
  const settings = context.settings();
  const relay = relayUrl(flags.relay ?? settings.BELAY_RELAY ?? '');
  const name = typed.trim().toLowerCase();
  await releaseName({ relay, name, token: settings.BELAY_RELAY_TOKEN, env: process.env });
  print(`${name} is free at ${relay}. Devices that were paired with its old key will not trust a new one.`);
}
