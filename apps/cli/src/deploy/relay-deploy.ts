// `belay relay deploy`.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadKeys, machineName, relayUrl, tryToken } from '@belay/transports/relay';
import { hostingRefusals, type Refusal } from '@belay/wire';
import type { Context } from '../context.ts';
import { print, remark, tilde } from '../output.ts';
import { saveSettings } from '../save-settings.ts';
import { Wrangler } from './wrangler.ts';

const DEFAULT_NAME = 'belay-relay';
/** A new address, and a new secret, take a while to reach every part of Cloudflare. */
const PATIENCE_MS = 120_000;
const POLL_MS = 1_000;

interface DeployFlags {
  readonly name?: string;
  readonly dryRun?: boolean;
  readonly newToken?: boolean;
}

export async function relayDeploy(context: Context, flags: DeployFlags): Promise<undefined> {
  const settings = context.settings();
  const known = settings.BELAY_RELAY ? relayUrl(settings.BELAY_RELAY) : undefined;
  const name = flags.name ?? /^https:\/\/([\w-]+)\.[\w-]+\.workers\.dev$/.exec(known ?? '')?.[1] ?? DEFAULT_NAME;
  const wrangler = new Wrangler(context.home, context.program, name);
  try {
    if (flags.dryRun) {
      await wrangler.rehearse();
      print(`\n${name} is ready to deploy. Nothing was sent to Cloudflare, and nothing was saved.`);
      return;
    }
    const address = await wrangler.deploy();
    if (!address) throw hostingRefusals.noAddress(name);
    await putInService(context, wrangler, relayUrl(address), { known, renew: flags.newToken });
  } finally {
    wrangler.close();
  }
}

/** Until it has a token a deployed relay registers nobody, so the token can follow the code. */
async function putInService(
  context: Context,
  wrangler: Wrangler,
  relay: string,
  { known, renew }: { readonly known?: string; readonly renew?: boolean },
): Promise<void> {
  const { home } = context;
  const name = machineName(await loadKeys(home.root));
  const settle = async (
    token: string | undefined,
    settled: (why: Refusal) => boolean,
  ): Promise<Refusal | undefined> => {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(POLL_MS)) {
      const why = await tryToken({ relay, name, token, env: process.env });
      if (!why || settled(why)) return why;
      if (Date.now() > deadline) throw hostingRefusals.deployedSilent(relay, why.code);
    }
  };

  remark(`\nChecking ${relay}.`);
  const held = context.settings().BELAY_RELAY_TOKEN || undefined;
  const why = await settle(held, ({ code }) => code.startsWith('token-'));
  if (why && why.code !== 'token-unset' && !renew) throw hostingRefusals.foreignToken(relay);
  // A token that was saved for another relay is known to that one's operator.
  const own = known === undefined || known === relay ? held : process.env.BELAY_RELAY_TOKEN;
  const token = (!renew && (why ? own : held)) || randomBytes(32).toString('base64url');
  // Saved first, because Cloudflare never shows a secret again.
  saveSettings(home, { relay, relay_token: token });
  if (why || renew) {
    await wrangler.setToken(token);
    await settle(token, () => false);
  }

  print(`The relay is up at ${relay}, ${why || renew ? 'and has its token' : 'with the names and token that it had'}.
The address and token are saved in ${tilde(home.config)}, so \`belay serve\` works here.
To serve from another machine, copy the \`relay\` and \`relay_token\` lines to its config.toml.`);
  const inForce = context.settings();
  if (inForce.BELAY_RELAY_TOKEN !== token || relayUrl(inForce.BELAY_RELAY ?? relay) !== relay) {
    remark('The environment comes before that file: unset BELAY_RELAY and BELAY_RELAY_TOKEN in this shell.');
  }
}
