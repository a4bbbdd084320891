// Reads and extends OpenSSH's known_hosts files for the built-in client.
import { createHmac, hash } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { makeFolder } from '@belay/home';

const DEFAULT_PORT = 22;

interface Entry {
  readonly revoked: boolean;
  readonly type: string;
  readonly key: Buffer;
  /** The file and line number. */
  readonly location: string;
}

type HostKeyStatus = { readonly is: 'known' | 'new' } | { readonly is: 'changed'; readonly location: string };

/** The entries for one host in a list of known_hosts files. New keys are appended to the first file. */
export class KnownHost {
  readonly #name: string;
  readonly #files: readonly [string, ...string[]];
  readonly #entries: readonly Entry[];

  constructor(files: readonly [string, ...string[]], host: string, port: number = DEFAULT_PORT) {
    this.#name = port === DEFAULT_PORT ? host.toLowerCase() : `[${host.toLowerCase()}]:${port}`;
    this.#files = files;
    this.#entries = files.filter((file) => existsSync(file)).flatMap((file) => readEntries(file, this.#name));
  }

  /** The key types on record, which the client should ask the server for first. */
  get types(): string[] {
    return this.#entries.filter(({ revoked }) => !revoked).map(({ type }) => type);
  }

  /** A key of an unrecorded type counts as changed. Otherwise anyone could impersonate a known host by offering one. */
  check(key: Buffer): HostKeyStatus {
    const same = this.#entries.filter((entry) => entry.key.equals(key));
    const conflict =
      same.length > 0 ? same.find(({ revoked }) => revoked) : this.#entries.find(({ revoked }) => !revoked);
    if (conflict) return { is: 'changed', location: conflict.location };
    return { is: same.length > 0 ? 'known' : 'new' };
  }

  add(key: Buffer): void {
    const [file] = this.#files;
    makeFolder(dirname(file));
    const unfinished = existsSync(file) && /[^\n]$/.test(readFileSync(file, 'utf8'));
    const line = `${this.#name} ${readKeyType(key)} ${key.toString('base64')}\n`;
    appendFileSync(file, unfinished ? `\n${line}` : line, { mode: 0o600 });
  }
}

export const readKeyType = (key: Buffer): string => key.toString('latin1', 4, 4 + key.readUInt32BE());

export const formatFingerprint = (key: Buffer): string => `SHA256:${hash('sha256', key, 'base64').replace(/=+$/, '')}`;

function readEntries(file: string, name: string): Entry[] {
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines.flatMap((line, index) => {
    const fields = line.trim().split(/\s+/);
    const marker = fields[0]?.startsWith('@') ? fields.shift() : undefined;
    const [hosts = '', type = '', key] = fields;
    if (!key || hosts.startsWith('#') || (marker && marker !== '@revoked') || !matchesHost(hosts, name)) return [];
    return { revoked: marker === '@revoked', type, key: Buffer.from(key, 'base64'), location: `${file}:${index + 1}` };
  });
}

function matchesHost(hosts: string, name: string): boolean {
  if (hosts.startsWith('|1|')) {
    const [, , salt = '', digest] = hosts.split('|');
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === digest;
  }
  const matching = hosts.split(',').filter((pattern) => globToRegExp(pattern.replace(/^!/, '')).test(name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

function globToRegExp(glob: string): RegExp {
  const literal = glob.replace(/[\\^$.+()[\]{}|]/g, '\\$&');
  return new RegExp(`^${literal.replace(/\*+/g, '.*').replaceAll('?', '.')}$`, 'i');
}
