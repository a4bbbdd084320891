// The files that hold secrets (W3): `.env` and its like by name, and private keys by their first lines.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { headOf } from '../head.ts';
import { folded } from './kinds.ts';

const ENV_FILE = /^\.env([.-].+)?$|\.env$/;
const EXAMPLE = /(^|[.-])(example|sample|template|dist|defaults|schema)([.-]|$)/;
/** As `.env.js` and `.env.d.ts` are. */
const SOURCE = /\.([cm]?[jt]s|md)$/;
const KEY_FILE = /^(id_(rsa|dsa|ecdsa|ed25519)(_sk)?|\.netrc|\.pgpass|\.git-credentials)$|\.(p12|pfx|jks)$/;
/** PEM and OpenSSH, PuTTY, age, and the JSON of a Google service account. */
const KEY_TEXT =
  /^-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----\r?\n[\w\r\n]|^PuTTY-User-Key-File|^AGE-SECRET-KEY-1|"private_key": *"-----BEGIN/m;
/** Enough for a certificate or two before the key. */
const HEAD_BYTES = 8192;

export function isEnvFile(path: string): boolean {
  const name = folded(basename(path));
  return ENV_FILE.test(name) && !EXAMPLE.test(name) && !SOURCE.test(name);
}

export function hasSecretName(path: string): boolean {
  return isEnvFile(path) || KEY_FILE.test(folded(basename(path)));
}

/** False for what is not there, or is no file. */
export function isSecretFile(path: string): boolean {
  try {
    if (!statSync(path).isFile()) return false;
    return hasSecretName(path) || KEY_TEXT.test(new TextDecoder().decode(headOf(path, HEAD_BYTES)));
  } catch {
    return false;
  }
}
