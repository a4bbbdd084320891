// Keys, names, proofs and Noise. Pairing is an entry of its own, so that connecting never loads its curve arithmetic.
export { Channel } from './channel.ts';
export { type Aead, type Cipher, TAG_BYTES, webCipher } from './cipher.ts';
export { formatCode, parseCode, randomCode } from './code.ts';
export { generateKeys, importKeys, type KeyPair, type Keys, type StoredKeys } from './keys.ts';
export { isMachineName, machineName } from './name.ts';
export { initiate, type NoiseOptions, respond } from './noise.ts';
export { checkNameProof, issueTicket, proveName, ticketHolder } from './proofs.ts';
export { generateWrappedKeys, unwrapKeys, type WrappedKeys } from './wrapped-keys.ts';
