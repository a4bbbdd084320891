// What the relay transport needs from the engine's list of paired devices. A device's id is its public key in hex.

export interface Devices {
  find(id: string): { readonly id: string; readonly name: string; readonly revoked: boolean } | undefined;
  /** Adds a device under a unique name, or restores a revoked one. Throws if the device cannot be stored. */
  add(id: string, name: string): { readonly id: string; readonly name: string };
  /** Records that the device was used just now. */
  touch(id: string): void;
}
