// Keys, machine names, signatures and Noise. Pairing is a separate entry point, so connecting does not load its curve.
export { Channel } from './channel.ts';
export { type Cipher, TAG_BYTES, webCipher } from './cipher.ts';
export { generateKeys, generateStoredKeys, importKeys, type Keys, type StoredKeys } from './keys.ts';
export { isMachineName, machineName } from './machine-name.ts';
export { type Initiation, initiate, type NoiseOptions, respond } from './noise.ts';
export { formatCode, parseCode, randomCode } from './pairing-code.ts';
export { checkNameProof, issueTicket, proveName, ticketHolder } from './signatures.ts';
export { generateWrappedKeys, unwrapKeys, type WrappedKeys } from './wrapped-keys.ts';
