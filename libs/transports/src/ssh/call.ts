// What a dial tells the bridge, as one word that no shell would change.
import * as z from 'zod/mini';
import { parseLine } from '../lines.ts';

const callSchema = z.object({
  marker: z.string(),
  /** The calling machine's name. */
  caller: z.string().check(z.maxLength(255)),
  /** This window has reached the engine before, so it must not undo `belay engine stop`. */
  again: z.boolean(),
  /** The first frame, in base64. It rides with the command to save a round trip. */
  first: z.optional(z.string()),
});
export type Call = z.infer<typeof callSchema>;

export const encodeCall = (call: Call): string => Buffer.from(JSON.stringify(call)).toString('base64url');

export const decodeCall = (word: string): Call | undefined =>
  parseLine(Buffer.from(word, 'base64url').toString(), callSchema);
