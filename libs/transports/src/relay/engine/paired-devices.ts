// What the relay transport needs from the engine's list of paired devices. A device's id is its public key in hex.

export interface Devices {
  find(id: string): { readonly id: string; readonly name: string; readonly revoked: boolean } | undefined;
  /** Adds a device under a unique name, or restores a revoked one. Throws if the device cannot be stored. */
  add(id: string, name: string): { readonly id: string; readonly name: string };
  /** Records that the device was used just now. */
  touch(id: string): void;
}

/** The same for the engine's shares. A guest's id is the public key that it made for its share. */
export interface Guests {
  /** Also finds the guest of a share that has ended, whom the engine then tells why. */
  findByGuest(id: string): { readonly name: string; readonly conversation: string } | undefined;
  /** Uses up a guess, and returns the code and the guesses left. Undefined if this guest may not guess. */
  spendGuess(invitation: string, id: string): { readonly code: string; readonly guesses: number } | undefined;
  /** Returns false if the invitation is no longer open. Throws if the guest cannot be stored. */
  admit(invitation: string, id: string, name: string): boolean;
}
