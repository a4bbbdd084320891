// The engine's list of paired devices, as the relay transport needs it. An id is the hex of a device's public key.

export interface Devices {
  find(id: string): { readonly id: string; readonly name: string; readonly revoked: boolean } | undefined;
  /** Makes the name unique, and admits a revoked device again. Throws when it cannot be stored. */
  add(id: string, name: string): { readonly id: string; readonly name: string };
  /** Records that the device was used just now. */
  touch(id: string): void;
}
