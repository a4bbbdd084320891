// Downloads and caches the tarball of a pinned npm package. Unlike most of belay, this file must run on Node 20.
import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, existsSync, openSync } from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Environment } from '@belay/home';
import { replaceFileWith } from '@belay/home/atomic-write';
import { makeFolder } from '@belay/home/home';
import { messageOf, Refusal, sshRefusals } from '@belay/wire';
import { sendRequest } from '../request.ts';
import { NpmConfig } from './npm-config.ts';
import type { PinnedPackage } from './pins.ts';

const MAX_REDIRECTS = 5;
const MAX_BYTES = 256 * 1024 * 1024;
const IDLE_TIMEOUT_MS = 20_000;

export interface FetchOptions {
  readonly env: Environment;
  /** The folder in which downloads are cached. */
  readonly cache: string;
  readonly signal: AbortSignal;
  /** Receives a fraction from 0 to 1, or undefined if the size is not known. */
  progress(fraction: number | undefined): void;
}

/** Resolves with the path of a .tgz file whose hash matches the pin. */
export async function fetchPackage(pin: PinnedPackage, options: FetchOptions): Promise<string> {
  const path = join(options.cache, `${pin.name.replace('@', '').replace('/', '-')}-${pin.version}.tgz`);
  if (existsSync(path) && (await hashFile(path)) === pin.integrity) return path;
  let source = 'the npm registry';
  try {
    const npmConfig = new NpmConfig(options.env);
    const url = npmConfig.tarballUrl(pin);
    source = url.host;
    makeFolder(options.cache);
    options.progress(undefined);
    await replaceFileWith(path, async (tempPath) => {
      await save(await get(url, npmConfig, options.signal), tempPath, options);
      if ((await hashFile(tempPath)) !== pin.integrity) throw sshRefusals.wrongPackage(pin.name, source);
    });
    return path;
  } catch (error) {
    throw error instanceof Refusal ? error : sshRefusals.cannotFetch(pin.name, source, messageOf(error));
  }
}

async function get(url: URL, npmConfig: NpmConfig, signal: AbortSignal, redirects = 0): Promise<IncomingMessage> {
  const options = { signal, tunnel: true, headers: npmConfig.authHeaders(url), timeout: IDLE_TIMEOUT_MS };
  const response = await sendRequest(url, npmConfig.networkEnv, options);
  const { statusCode, headers } = response;
  if (statusCode === 200) return response;
  response.destroy();
  if (!headers.location || redirects === MAX_REDIRECTS) throw new Error(`it answered ${statusCode}`);
  return get(new URL(headers.location, url), npmConfig, signal, redirects + 1);
}

function save(response: IncomingMessage, path: string, { progress }: FetchOptions): Promise<void> {
  const size = Number(response.headers['content-length']);
  async function* counted(): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of response) {
      bytes += chunk.length;
      if (bytes > MAX_BYTES) throw new Error('the download is over the limit of 256 MiB');
      progress(size ? bytes / size : undefined);
      yield chunk;
    }
  }
  // The file is opened synchronously. The stream would open it later, possibly after a failure has been cleaned up.
  return pipeline(counted, createWriteStream(path, { fd: openSync(path, 'w', 0o600) }));
}

async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha512');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return `sha512-${hash.digest('base64')}`;
}
