// A clip is text that may be too long for a page. If so, `text` is a preview and `whole` has the hash of the full text.

import { hashSchema } from '@belay/wire';
import * as z from 'zod/mini';

export const clipSchema = z.object({
  text: z.string(),
  whole: z.optional(z.object({ hash: hashSchema, size: z.int() })),
});
export type Clip = z.infer<typeof clipSchema>;

/** Returns at most `length` UTF-16 units from the start, without splitting a surrogate pair. */
export function head(text: string, length: number): string {
  return text.slice(0, splitsPair(text, length) ? length - 1 : length);
}

/** Returns at most `length` UTF-16 units from the end, without splitting a surrogate pair. */
export function tail(text: string, length: number): string {
  const start = Math.max(0, text.length - length);
  return text.slice(splitsPair(text, start) ? start + 1 : start);
}

export const splitsPair = (text: string, index: number): boolean => (text.codePointAt(index - 1) ?? 0) > 0xffff;
