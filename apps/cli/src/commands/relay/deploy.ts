// `belay relay deploy`.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { loadKeys, machineName, relayUrl, tryToken } from '@belay/transports/relay';
import { hostingRefusals, type Refusal } from '@belay/wire';
import type { Context } from '../../context.ts';
import { print, remark, tildify } from '../../output.ts';
import { saveSettings } from '../../save-settings.ts';
import { Wrangler } from './wrangler.ts';

const DEFAULT_NAME = 'belay-relay';
/** A new address or secret takes a while to propagate through Cloudflare. */
const PROPAGATION_TIMEOUT_MS = 120_000;
const POLL_MS = 1_000;

interface DeployFlags {
  readonly name?: string;
  readonly dryRun?: boolean;
  readonly newToken?: boolean;
}

export async function relayDeploy(context: Context, flags: DeployFlags): Promise<undefined> {
  const settings = context.settings();
  const savedRelay = settings.BELAY_RELAY ? relayUrl(settings.BELAY_RELAY) : undefined;
  const name = flags.name ?? /^https:\/\/([\w-]+)\.[\w-]+\.workers\.dev$/.exec(savedRelay ?? '')?.[1] ?? DEFAULT_NAME;
  const wrangler = new Wrangler(context.home, context.program, name);
  try {
    if (flags.dryRun) {
      await wrangler.dryRun();
      print(`\n${name} is ready to deploy. Nothing was sent to Cloudflare, and nothing was saved.`);
      return;
    }
    const address = await wrangler.deploy();
    if (!address) throw hostingRefusals.noAddress(name);
    await configureToken(context, wrangler, relayUrl(address), { savedRelay, renew: flags.newToken });
  } finally {
    wrangler.close();
  }
}

/** A deployed relay accepts no registrations until it has a token, so it is safe to set the token after deploying. */
async function configureToken(
  context: Context,
  wrangler: Wrangler,
  relay: string,
  { savedRelay, renew }: { readonly savedRelay?: string; readonly renew?: boolean },
): Promise<void> {
  const { home } = context;
  const name = machineName(await loadKeys(home.root));
  const pollRelay = async (
    token: string | undefined,
    isFinal: (why: Refusal) => boolean,
  ): Promise<Refusal | undefined> => {
    for (const deadline = Date.now() + PROPAGATION_TIMEOUT_MS; ; await sleep(POLL_MS)) {
      const why = await tryToken({ relay, name, token, env: process.env });
      if (!why || isFinal(why)) return why;
      if (Date.now() > deadline) throw hostingRefusals.deployedSilent(relay, why.code);
    }
  };

  remark(`\nChecking ${relay}.`);
  const savedToken = context.settings().BELAY_RELAY_TOKEN || undefined;
  const why = await pollRelay(savedToken, ({ code }) => code.startsWith('token-'));
  if (why && why.code !== 'token-unset' && !renew) throw hostingRefusals.foreignToken(relay);
  // Never reuse a token that was saved for another relay, because that relay's operator knows it.
  const reusableToken = savedRelay === undefined || savedRelay === relay ? savedToken : process.env.BELAY_RELAY_TOKEN;
  const token = (!renew && (why ? reusableToken : savedToken)) || randomBytes(32).toString('base64url');
  // Save the token first, because Cloudflare never shows a secret again.
  saveSettings(home, { relay, relay_token: token });
  if (why || renew) {
    await wrangler.setToken(token);
    await pollRelay(token, () => false);
  }

  print(`The relay is up at ${relay}, ${why || renew ? 'and has its token' : 'with the names and token that it had'}.
The address and token are saved in ${tildify(home.config)}, so \`belay serve\` works here.
To serve from another machine, copy the \`relay\` and \`relay_token\` lines to its config.toml.`);
  const effective = context.settings();
  if (effective.BELAY_RELAY_TOKEN !== token || relayUrl(effective.BELAY_RELAY ?? relay) !== relay) {
    remark('The environment overrides that file: unset BELAY_RELAY and BELAY_RELAY_TOKEN in this shell.');
  }
}
