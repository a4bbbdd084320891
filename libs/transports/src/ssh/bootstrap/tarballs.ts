// Builds or downloads the programs that a remote machine lacks. Each is a .tgz with one `package` folder, as on npm.
import { readdirSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Environment } from '@belay/home';
import { fetchPackage } from '@belay/network/npm';
import { DENO_FOLDER, denoFor, findRipgrepPackage, type PinnedPackage, type Platform } from '@belay/network/npm-pins';
import { sshRefusals } from '@belay/wire';
import { packTar } from 'modern-tar';

/** Maps the output of `uname -m` to Node's names. */
const CPUS: Readonly<Record<string, string>> = { x86_64: 'x64', amd64: 'x64', aarch64: 'arm64', armv7l: 'arm' };

export interface Tarball {
  /** The name shown in the progress line. */
  readonly title: string;
  /** The name of the folder under `programs` that it is unpacked to. */
  readonly folder: string;
  /** The path of the executable inside the tarball. */
  readonly program: string;
  readonly bytes: Buffer;
}

export interface TarballOptions {
  readonly machine: string;
  /** The path of this build's entry script. `build` is the name of its folder on the remote machine. */
  readonly script: string;
  readonly build: string;
  readonly env: Environment;
  readonly cache: string;
  readonly signal: AbortSignal;
  showStatus(line: string, fraction?: number): void;
}

/** `lacks` is the script's message: the OS, the processor, the C library, and then the missing programs. */
export async function* prepareTarballs(lacks: string, options: TarballOptions): AsyncGenerator<Tarball> {
  const [system = '', processor = '', libc, ...missing] = lacks.split(' ');
  const platform: Platform = { os: system.toLowerCase(), cpu: CPUS[processor] ?? processor, musl: libc === 'musl' };
  if (missing.includes('deno')) {
    const pin = denoFor(platform);
    if (!pin)
      throw sshRefusals.noRuntime(options.machine, `${system} ${processor}${platform.musl ? ' with musl' : ''}`);
    yield { title: 'Deno', folder: DENO_FOLDER, program: 'deno', bytes: await download('Deno', pin, options) };
  }
  // ripgrep goes before belay, because the script asks for nothing once belay is there. A failure is ignored, since
  // only the grep tool needs ripgrep.
  const ripgrep = missing.includes('ripgrep') && (await prepareRipgrep(platform, options).catch(() => undefined));
  if (ripgrep) yield { title: 'ripgrep', folder: 'ripgrep', program: 'bin/rg', bytes: ripgrep };
  if (missing.includes('belay')) {
    yield {
      title: 'belay',
      folder: options.build,
      program: 'belay.js',
      bytes: await packBuild(options.script),
    };
  }
}

async function packBuild(script: string): Promise<Buffer> {
  const root = dirname(script);
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' });
  const files = new Map([['package.json', Buffer.from('{ "type": "module" }\n')]]);
  for (const name of names) if (statSync(join(root, name)).isFile()) files.set(name, await readFile(join(root, name)));
  return pack(files);
}

async function prepareRipgrep(platform: Platform, options: TarballOptions): Promise<Buffer | undefined> {
  const pin = findRipgrepPackage(platform);
  if (!pin) return undefined;
  let installed: string;
  try {
    installed = createRequire(createRequire(options.script).resolve('@vscode/ripgrep')).resolve(`${pin.name}/bin/rg`);
  } catch {
    return download('ripgrep', pin, options);
  }
  return pack(new Map([['bin/rg', await readFile(installed)]]));
}

async function download(title: string, pin: PinnedPackage, options: TarballOptions): Promise<Buffer> {
  const progress = (fraction: number | undefined): void =>
    options.showStatus(`Fetching ${title} for ${options.machine}`, fraction);
  return readFile(await fetchPackage(pin, { ...options, progress }));
}

async function pack(files: ReadonlyMap<string, Buffer>): Promise<Buffer> {
  // The time is in the past, because tar warns about future times if the remote clock is behind.
  const mtime = new Date('2000-01-01');
  const entries = [...files].map(([name, body]) => ({
    header: { name: `package/${name}`, size: body.length, mtime },
    body,
  }));
  return promisify(gzip)(await packTar(entries), { level: 3 });
}
