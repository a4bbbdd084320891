// What the far machine may lack, each as a .tgz with one folder in it, `package`, as npm packs them.
import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Environment } from '@belay/home';
import { fetchPackage } from '@belay/network/npm';
import { DENO_FOLDER, denoFor, type Pin, type Platform, ripgrepFor } from '@belay/network/npm-pins';
import { sshRefusals } from '@belay/wire';
import { packTar } from 'modern-tar';
import type { Person } from './session.ts';

/** From `uname -m`. */
const CPUS: Readonly<Record<string, string>> = { x86_64: 'x64', amd64: 'x64', aarch64: 'arm64', armv7l: 'arm' };

export interface Parcel {
  /** For the progress line. */
  readonly title: string;
  /** Its name under `programs`. */
  readonly folder: string;
  /** The file in it that is run. */
  readonly program: string;
  readonly bytes: Buffer;
}

export interface Supply {
  readonly machine: string;
  /** This build's entry, and its folder's name over there. */
  readonly script: string;
  readonly build: string;
  readonly env: Environment;
  readonly cache: string;
  readonly signal: AbortSignal;
  readonly tell: Person['tell'];
}

/** `lacks` is the bootstrap's line: the system, the processor, the C library, and then what is missing. */
export async function* parcelsFor(lacks: string, supply: Supply): AsyncGenerator<Parcel> {
  const [system = '', processor = '', libc, ...missing] = lacks.split(' ');
  const platform: Platform = { os: system.toLowerCase(), cpu: CPUS[processor] ?? processor, musl: libc === 'musl' };
  if (missing.includes('deno')) {
    const pin = denoFor(platform);
    if (!pin) throw sshRefusals.noRuntime(supply.machine, `${system} ${processor}${platform.musl ? ' with musl' : ''}`);
    yield { title: 'Deno', folder: DENO_FOLDER, program: 'deno', bytes: await fetched('Deno', pin, supply) };
  }
  // Ahead of the build, because once that is there nothing more is asked for. Without it only the grep tool suffers.
  const ripgrep = missing.includes('ripgrep') && (await ripgrepBytes(platform, supply).catch(() => undefined));
  if (ripgrep) yield { title: 'ripgrep', folder: 'ripgrep', program: 'bin/rg', bytes: ripgrep };
  if (missing.includes('belay')) {
    yield { title: 'belay', folder: supply.build, program: 'belay.js', bytes: await buildBytes(supply.script) };
  }
}

async function buildBytes(script: string): Promise<Buffer> {
  const root = dirname(script);
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' });
  const files = new Map([['package.json', Buffer.from('{ "type": "module" }\n')]]);
  for (const name of names) if (statSync(join(root, name)).isFile()) files.set(name, await readFile(join(root, name)));
  return pack(files);
}

async function ripgrepBytes(platform: Platform, supply: Supply): Promise<Buffer | undefined> {
  const pin = ripgrepFor(platform);
  if (!pin) return undefined;
  let installed: string;
  try {
    installed = createRequire(createRequire(supply.script).resolve('@vscode/ripgrep')).resolve(`${pin.name}/bin/rg`);
  } catch {
    return fetched('ripgrep', pin, supply);
  }
  return pack(new Map([['bin/rg', await readFile(installed)]]));
}

async function fetched(title: string, pin: Pin, supply: Supply): Promise<Buffer> {
  const progress = (share: number | undefined): void => supply.tell(`Fetching ${title} for ${supply.machine}`, share);
  return readFile(await fetchPackage(pin, { ...supply, progress }));
}

async function pack(files: ReadonlyMap<string, Buffer>): Promise<Buffer> {
  // A time in the past, or tar complains when the far clock is behind.
  const mtime = new Date('2000-01-01');
  const entries = [...files].map(([name, body]) => ({
    header: { name: `package/${name}`, size: body.length, mtime },
    body,
  }));
  return promisify(gzip)(await packTar(entries), { level: 3 });
}
