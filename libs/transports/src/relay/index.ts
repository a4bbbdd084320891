// The relay transport on Node and Deno: connecting to a machine by name, and making this machine reachable.

export { keysPath } from '@belay/home';
export { type Machine, relayUrl } from '@belay/relay/ends';
export { type Keys, machineName } from '@belay/secure';
export { releaseName, tryToken } from './admin-requests.ts';
export type { Devices } from './engine/paired-devices.ts';
export { serveRelay, type Uplink, type UplinkEvent, type UplinkOptions } from './engine/registration.ts';
export { loadKeys } from './load-keys.ts';
export { findMachine, forgetPairing, relayOf, saveMachine } from './paired-machines.ts';
export { guestNetwork, pair, relayTransport } from './transport.ts';
