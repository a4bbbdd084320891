// The interface through which a device shows files from another machine.
import type { Found } from '@belay/wire';

export interface Viewer {
  /** The URL that opens the file or folder. */
  address(found: Found): string;
  /** Shows a file or a folder to the user, and resolves with a message that says where it is. */
  show(path: string): Promise<string>;
  /** Starts downloading a file that the user is likely to open soon. */
  fetchAhead(found: Found): void;
  close(): void;
}
