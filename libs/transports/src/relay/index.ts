// The relay transport on Node and Deno: connecting to a machine by name, and making this machine reachable.
export { type Machine, relayUrl } from '@belay/relay/ends';
export { isMachineName, type Keys, machineName } from '@belay/secure';
export type { Devices } from './devices.ts';
export { keysPath, loadKeys } from './keys-file.ts';
export { findMachine, forgetPairing, relayOf, saveMachine } from './machines.ts';
export { releaseName, tryToken } from './operator.ts';
export { pair, relayTransport } from './surface.ts';
export { serveRelay, type Uplink, type UplinkEvent, type UplinkOptions } from './uplink.ts';
