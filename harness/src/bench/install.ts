// Installs belay as a user would, and its peers. Only this step needs a network, so it runs outside the namespace.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { cacheFolder, fill, ROOT } from './cache.ts';

export const PEER_PACKAGES = {
  '@openai/codex': '0.177.4',
  'opencode-ai': '1.19.5',
  '@earendil-works/pi-coding-agent': '1.11.0',
  'y-partyserver': '2.2.0',
  partyserver: '0.5.10',
  yjs: '13.6.33',
} as const;
/** mosh, and the one library that it needs beyond those of tmux and ssh. They are unpacked, not installed. */
const DEBIAN_PACKAGES = ['mosh', 'libprotobuf32'];

export const NPM_PEERS: string = cacheFolder('npm', [JSON.stringify(PEER_PACKAGES)]);
export const DEBIAN_PEERS: string = cacheFolder('debian', DEBIAN_PACKAGES);

export const peerProgram = (name: string): string => join(NPM_PEERS, 'node_modules', '.bin', name);

/** Packs and installs the current build, and returns the path of the installed command. */
export async function installBelay(): Promise<string> {
  const scratch = mkdtempSync(join(tmpdir(), 'belay-pack-'));
  try {
    run(ROOT, 'npm', 'pack', '--ignore-scripts', '--loglevel=error', '--pack-destination', scratch);
    const tarball = join(scratch, readdirSync(scratch).join());
    const folder = cacheFolder('belay', [readFileSync(join(ROOT, 'dist', 'belay.js'))]);
    await fill(folder, (draft) => npmInstall(draft, [tarball]));
    return join(folder, 'node_modules', 'belay', 'dist', 'belay.js');
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** A peer that cannot be installed is reported in each comparison that it would have been part of. */
export async function installPeers(): Promise<void> {
  const packages = Object.entries(PEER_PACKAGES).map(([name, version]) => `${name}@${version}`);
  const warn = (error: Error): void => console.error(`Some peers could not be installed: ${error.message}`);
  await fill(NPM_PEERS, (draft) => npmInstall(draft, packages)).catch(warn);
  await fill(DEBIAN_PEERS, (draft) => {
    run(draft, 'apt-get', 'download', '-qq', ...DEBIAN_PACKAGES);
    for (const archive of readdirSync(draft)) run(draft, 'dpkg-deb', '--extract', archive, '.');
  }).catch(warn);
}

export function npmInstall(folder: string, packages: readonly string[]): void {
  writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
  const quietFlags = ['--prefer-offline', '--no-audit', '--no-fund', '--loglevel=error'];
  run(folder, 'npm', 'install', '--prefix', folder, ...quietFlags, ...packages);
}

function run(cwd: string, program: string, ...args: string[]): void {
  execFileSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
}
