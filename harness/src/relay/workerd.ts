// Runs the Worker that `wrangler deploy` would upload on a bare workerd, which starts faster than `wrangler dev`.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT } from '../repo-root.ts';

const APP = join(ROOT, 'apps', 'relay');
const SOURCES = ['apps/relay/src', 'libs/relay/src', 'libs/secure/src', 'libs/wire/src'];

/** Wraps the real bundle to print a line whenever a room is constructed, the only outside sign of a wake-up. */
const WAKE_LOGGER = `
import worker, { RoomObject as Real } from './worker.js';
export class RoomObject extends Real {
  constructor(...args) {
    super(...args);
    console.log('room built');
  }
}
export default worker;
`;

interface WorkerdOptions {
  readonly scratch: string;
  readonly folder: string;
  readonly port: number;
  readonly loopback: boolean;
  /** The folder of the built page, served in place of Cloudflare's static assets. */
  readonly page?: string | undefined;
}

export async function workerdCommand({ scratch, folder, port, loopback, page }: WorkerdOptions): Promise<string[]> {
  const [, date] = /"compatibility_date": "(.+?)"/.exec(fs.readFileSync(join(APP, 'wrangler.jsonc'), 'utf8')) ?? [];
  const config = join(scratch, 'config.capnp');
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(await workerBundle(), join(scratch, 'worker.js'));
  fs.writeFileSync(join(scratch, 'wake-logger.js'), WAKE_LOGGER);
  fs.writeFileSync(
    config,
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "storage", disk = (path = ${JSON.stringify(folder)}, writable = true)),
        ${page ? `(name = "page", disk = (path = ${JSON.stringify(page)})),` : ''}
        (name = "relay", worker = (
          modules = [
            (name = "wake-logger.js", esModule = embed "wake-logger.js"),
            (name = "worker.js", esModule = embed "worker.js"),
          ],
          compatibilityDate = "${date}",
          bindings = [
            (name = "ROOMS", durableObjectNamespace = "RoomObject"),
            ${page ? '(name = "PAGE", service = "page"),' : ''}
            (name = "BELAY_RELAY_TOKEN", fromEnvironment = "BELAY_RELAY_TOKEN"),
            (name = "BELAY_RELAY_LOOPBACK", text = "${loopback}"),
          ],
          durableObjectNamespaces = [(className = "RoomObject", uniqueKey = "rooms", enableSql = true)],
          durableObjectStorage = (localDisk = "storage"),
        )),
      ],
      sockets = [(name = "http", address = "127.0.0.1:${port}", http = (), service = "relay")],
    );`,
  );
  return [createRequire(import.meta.url)('workerd').default, 'serve', config, '--control-fd=1'];
}

/** Caches the bundle by a hash of its sources. Concurrent builds are safe, since each renames a complete file. */
async function workerBundle(): Promise<string> {
  const cache = join(ROOT, '.cache', 'worker');
  const bundle = join(cache, `${hashSources()}.js`);
  if (fs.existsSync(bundle)) return bundle;
  fs.mkdirSync(cache, { recursive: true });
  const out = fs.mkdtempSync(join(cache, 'build-'));
  const wrangler = dirname(createRequire(join(APP, 'package.json')).resolve('wrangler/package.json'));
  const env = {
    ...process.env,
    WRANGLER_SEND_METRICS: 'false',
    WRANGLER_SEND_ERROR_REPORTS: 'false',
    // Showing the banner also triggers a check for updates.
    WRANGLER_HIDE_BANNER: 'true',
    WRANGLER_LOG_PATH: out,
    CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  };
  try {
    const args = [join(wrangler, 'bin', 'wrangler.js'), 'deploy', '--dry-run', '--outdir', out];
    // The page is not part of the Worker's bundle, and may not have been built.
    args.push('--assets', fs.mkdtempSync(join(out, 'no-page-')));
    await promisify(execFile)(process.execPath, args, { cwd: APP, env });
    fs.renameSync(join(out, 'worker.js'), bundle);
  } finally {
    fs.rmSync(out, { recursive: true, force: true });
  }
  return bundle;
}

function hashSources(): string {
  const sources = SOURCES.flatMap((folder) =>
    fs.readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' }).map((file) => join(folder, file)),
  ).filter((file) => /(?<!\.test)\.ts$/.test(file));
  const hash = createHash('sha256');
  for (const file of ['package-lock.json', 'apps/relay/wrangler.jsonc', ...sources.sort()]) {
    hash.update(file).update(fs.readFileSync(join(ROOT, file)));
  }
  return hash.digest('hex').slice(0, 16);
}
