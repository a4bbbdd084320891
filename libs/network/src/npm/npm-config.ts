// Reads the user's npm settings for the registry, credentials and proxy. A project's .npmrc is untrusted, and ignored.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Environment } from '@belay/home';
import type { PinnedPackage } from './pins.ts';

const PUBLIC_REGISTRY = 'https://registry.npmjs.org/';

export class NpmConfig {
  /** The environment, with npm's proxy and certificate settings added under the standard variable names. */
  readonly networkEnv: Environment;
  readonly #settings: ReadonlyMap<string, string>;

  constructor(env: Environment) {
    const fromEnv = new Map(Object.entries(env).flatMap(parseVariable));
    const globalFile = fromEnv.get('globalconfig') ?? join(dirname(dirname(process.execPath)), 'etc', 'npmrc');
    const userFile = fromEnv.get('userconfig') ?? join(env.HOME || homedir(), '.npmrc');
    const settings = new Map([...readNpmrc(globalFile, env), ...readNpmrc(userFile, env), ...fromEnv]);
    const proxy = [settings.get('https-proxy'), settings.get('proxy')].find((value) => value?.includes(':'));
    this.#settings = settings;
    this.networkEnv = {
      ...env,
      ...(proxy && { http_proxy: proxy, https_proxy: proxy }),
      no_proxy: settings.get('noproxy') || env.no_proxy,
      NODE_EXTRA_CA_CERTS: settings.get('cafile') || env.NODE_EXTRA_CA_CERTS,
    };
  }

  /** Throws if the registry setting is not a valid URL. */
  tarballUrl({ name, version }: PinnedPackage): URL {
    const [scope, bare] = name.split('/');
    const registry = this.#settings.get(`${scope}:registry`) || this.#settings.get('registry') || PUBLIC_REGISTRY;
    return new URL(`${registry.replace(/\/+$/, '')}/${name}/-/${bare}-${version}.tgz`);
  }

  /** Credentials are sent only to the host and path for which they are configured. */
  authHeaders({ host, pathname }: URL): Record<string, string> {
    const folders = pathname.split('/');
    for (let depth = folders.length - 1; depth > 0; depth--) {
      const prefix = `//${host}${folders.slice(0, depth).join('/')}`;
      const read = (key: string): string | undefined =>
        this.#settings.get(`${prefix}/:${key}`) ?? this.#settings.get(`${prefix}:${key}`);
      const [token, user, password] = [read('_authToken'), read('username'), read('_password')];
      const basic = read('_auth') ?? (user && password && btoa(`${user}:${atob(password)}`));
      if (token || basic) return { authorization: token ? `Bearer ${token}` : `Basic ${basic}` };
    }
    return {};
  }
}

function parseVariable([variable, value]: [string, string | undefined]): [string, string][] {
  const key = /^npm_config_(.+)/i.exec(variable)?.[1];
  return key && value ? [[key.startsWith('//') ? key : key.toLowerCase().replaceAll('_', '-'), value]] : [];
}

function readNpmrc(path: string, env: Environment): [string, string][] {
  const expanded = (text: string): string => text.replace(/\$\{(\w+)\??\}/g, (_, name: string) => env[name] ?? '');
  try {
    const lines = readFileSync(path, 'utf8').matchAll(
      /^\s*([^\s;#=]+)[ \t]*=[ \t]*(["']?)(.*?)\2(?:[ \t]+[;#].*)?[ \t]*$/gm,
    );
    return [...lines].map(([, key = '', , value = '']) => [expanded(key), expanded(value)]);
  } catch {
    // As in npm, a missing file counts as empty.
    return [];
  }
}
