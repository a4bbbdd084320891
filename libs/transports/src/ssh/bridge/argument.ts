// The argument that a window passes to the remote bridge, encoded as one word that is safe in any shell.

import { parseJson } from '@belay/home';
import * as z from 'zod/mini';

const argumentSchema = z.object({
  marker: z.string(),
  /** The host name of the window's machine. */
  caller: z.string().check(z.maxLength(255)),
  /** True when the window is reconnecting, in which case it must not undo `belay engine stop`. */
  again: z.boolean(),
  /** The first frame, in base64. Sending it with the command saves a round trip. */
  first: z.optional(z.string()),
});
export type BridgeArgument = z.infer<typeof argumentSchema>;

export const encodeBridgeArgument = (argument: BridgeArgument): string =>
  Buffer.from(JSON.stringify(argument)).toString('base64url');

export const decodeBridgeArgument = (word: string): BridgeArgument | undefined =>
  parseJson(Buffer.from(word, 'base64url').toString(), argumentSchema);
