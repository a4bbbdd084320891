// The seam to how a device shows files from another machine.
import type { Found } from '@belay/wire';

export interface Viewer {
  /** Where a click on it should lead. */
  address(found: Found): string;
  /** Shows a file or a folder to the person, and resolves with a sentence on where it is. */
  show(path: string): Promise<string>;
  /** The person is likely to want this soon. */
  fetchAhead(found: Found): void;
  close(): void;
}
