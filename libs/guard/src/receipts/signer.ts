// Signs and verifies lines of JSON. The signature is the object's last member, and covers the line without it.
import { createPrivateKey, createPublicKey, sign, verify } from 'node:crypto';
import { keysPath, readKeys } from '@belay/home';
import { relayRefusals } from '@belay/wire';

/** The same key also proves the machine's name, so the purpose is part of the signed bytes. */
type Purpose = 'receipt' | 'head' | 'export';

export interface Signer {
  sign(purpose: Purpose, value: object): string;
  verify(purpose: Purpose, line: string): boolean;
}

const SIGNATURE = /^,"sig":"([0-9a-f]{128})"\}$/;
const SIGNATURE_LENGTH = ',"sig":""}'.length + 128;

export function machineSigner(home: string): Signer {
  const key = Buffer.from(readKeys(home).signing.privateKey, 'hex');
  try {
    const privateKey = createPrivateKey({ key, format: 'der', type: 'pkcs8' });
    const publicKey = createPublicKey(privateKey);
    return {
      sign(purpose, value): string {
        const body = escapeNonAscii(JSON.stringify(value));
        return `${body.slice(0, -1)},"sig":"${sign(null, toSignedBytes(purpose, body), privateKey).toString('hex')}"}`;
      },
      verify(purpose, line): boolean {
        const signature = SIGNATURE.exec(line.slice(-SIGNATURE_LENGTH))?.[1];
        const body = `${line.slice(0, -SIGNATURE_LENGTH)}}`;
        return (
          signature !== undefined &&
          verify(null, toSignedBytes(purpose, body), publicKey, Buffer.from(signature, 'hex'))
        );
      },
    };
  } catch {
    throw relayRefusals.keysDamaged(keysPath(home));
  }
}

const toSignedBytes = (purpose: Purpose, body: string): Buffer => Buffer.from(`belay ${purpose} 1\n${body}`);

/** Escapes non-ASCII characters, so that a line's bytes survive being printed, pasted and saved again. */
const escapeNonAscii = (json: string): string =>
  json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
