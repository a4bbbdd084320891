// The files that hold secrets (W3): `.env` and its like by name, and private keys by their first lines.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { folded } from '../paths/kinds.ts';
import { readStart } from '../paths/read-start.ts';

const ENV_FILE = /^\.env([._-].+)?$|\.env$|^\.dev\.vars/;
const EXAMPLE = /(^|[._-])(example|sample|template|dist|defaults|schema)([._-]|$)/;
/** As `.env.js` and `.env.d.ts` are. */
const SOURCE = /\.([cm]?[jt]s|md)$/;
const KEY_FILE = /^(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|\.netrc|\.pgpass|\.git-credentials)$|\.(p12|pfx|jks)$/;
/** A line of a PEM, OpenSSH, PuTTY, age or Google key, or npm's token. It is valid for `git grep -E` too. */
export const SECRET_LINE: string = [
  '^-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----.?$',
  '^PuTTY-User-Key-File',
  '^AGE-SECRET-KEY-1',
  '"private_key": *"-----BEGIN',
  '^//[^ ]*:_(authToken|auth|password)=[^$]',
].join('|');
/** Enough for a certificate or two before the key. */
const HEAD_BYTES = 8192;

export function isEnvFile(path: string): boolean {
  const name = folded(basename(path));
  return ENV_FILE.test(name) && !EXAMPLE.test(name) && !SOURCE.test(name);
}

export function hasSecretName(path: string): boolean {
  return isEnvFile(path) || KEY_FILE.test(folded(basename(path)));
}

export const hasSecretLine = (text: string): boolean => new RegExp(SECRET_LINE, 'm').test(text);

/** False for what is not there, or is no file. */
export function isSecretFile(path: string): boolean {
  try {
    if (!statSync(path).isFile()) return false;
    return hasSecretName(path) || hasSecretLine(new TextDecoder().decode(readStart(path, HEAD_BYTES)));
  } catch {
    return false;
  }
}
