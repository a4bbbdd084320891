// The relay transport on Node and Deno: connecting to a machine by name, and making this machine reachable.
export { type Machine, relayUrl } from '@belay/relay/ends';
export { isMachineName, type Keys, machineName } from '@belay/secure';
export type { Devices } from './engine/paired-devices.ts';
export { keysPath, loadKeys } from './load-keys.ts';
export { findMachine, forgetPairing, relayOf, saveMachine } from './paired-machines.ts';
export { releaseName, tryToken } from './admin-requests.ts';
export { pair, relayTransport } from './transport.ts';
export { serveRelay, type Uplink, type UplinkEvent, type UplinkOptions } from './engine/registration.ts';
