// `belay serve --install` and `--uninstall`.
import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasModel } from '@belay/agent';
import { askFor } from '@belay/client';
import { Home, readSettings, replaceFile } from '@belay/home';
import { loadKeys, machineName, tryToken } from '@belay/transports/relay';
import { hostingRefusals } from '@belay/wire';
import { statusOf } from '../commands/engine.ts';
import { type Context, definedOf } from '../context.ts';
import { print, remark, tilde } from '../output.ts';
import { saveSettings } from '../save-settings.ts';
import { launchd } from './launchd.ts';
import type { Job, Supervisor } from './supervisor.ts';
import { systemd } from './systemd.ts';

/**
 * The variables that the service inherits, which it needs to run programs and use the network. Keys belong in
 * config.toml.
 */
const CARRIED = /^(LANG|SHELL|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|DENO_CERT|(https?|all|no)_proxy)$/i;
const PATIENCE_MS = 30_000;
const POLL_MS = 100;

export async function install(context: Context, relay: string): Promise<undefined> {
  const { home } = context;
  const token = context.settings().BELAY_RELAY_TOKEN || undefined;
  const name = machineName(await loadKeys(home.root));
  const job = jobFor(context);
  const why = await tryToken({ relay, name, token, env: process.env });
  if (why) throw why;

  saveSettings(home, { relay, relay_token: token });
  const supervisor = supervisorFor(home);
  const fresh = !existsSync(supervisor.path);
  replaceFile(supervisor.path, supervisor.describe(job));
  // The service takes over from any `belay serve` that is running.
  await askFor(context.runningEngine(), { type: 'unserve' }, 'code').catch(() => {});
  const when = await supervisor.start().catch((error) => {
    if (fresh) rmSync(supervisor.path);
    throw error;
  });
  for (const deadline = Date.now() + PATIENCE_MS; !(await isServing(context)); await sleep(POLL_MS)) {
    if (Date.now() > deadline) throw hostingRefusals.serviceSilent(supervisor.log);
  }

  print(`Serving ${tilde(job.dir)} as ${name}, from ${tilde(supervisor.path)}.
${when}
\`belay pair\` gives a pairing code, and \`belay serve --uninstall\` removes the service.`);
  if (!hasModel(readSettings(home, {}))) {
    remark(`A service does not get this shell's variables: put the model's key or settings in ${tilde(home.config)}.`);
  }
}

export async function uninstall({ home }: Context): Promise<undefined> {
  const supervisor = supervisorFor(home);
  if (!existsSync(supervisor.path)) throw hostingRefusals.noService();
  await supervisor.stop();
  rmSync(supervisor.path);
  print('The service is removed. Running turns go on, and paired devices stay paired.');
}

async function isServing(context: Context): Promise<boolean> {
  const serving = (await statusOf(context))?.serving;
  return serving !== undefined && !serving.down;
}

/** Each BELAY_HOME has its own service. */
function supervisorFor(home: Home): Supervisor {
  const usual = home.root === new Home({}).root;
  const name = usual ? 'belay' : `belay-${createHash('sha256').update(home.root).digest('hex').slice(0, 8)}`;
  return process.platform === 'darwin' ? launchd(name, home.engineLog) : systemd(name);
}

function jobFor({ program: { runtime, flags, script }, home, folder }: Context): Job {
  // Run Node by name, because its real path contains a version number that changes with an upgrade.
  const start = process.versions.deno ? [runtime, ...flags] : ['/usr/bin/env', 'node'];
  const carried = Object.entries(definedOf(process.env)).filter(([name]) => CARRIED.test(name));
  const PATH = [process.env.PATH, dirname(runtime)].filter(Boolean).join(delimiter);
  return {
    argv: [...start, script, 'serve', '--service'],
    dir: folder,
    environment: { ...Object.fromEntries(carried), PATH, BELAY_HOME: home.root },
  };
}
