// A sealed page of a transcript: immutable JSON that is identified by its hash and holds the previous page's hash.

import { hashSchema } from '@belay/wire';
import * as z from 'zod/mini';
import { toText } from '../id.ts';
import { type Entry, readEntries } from './entry.ts';

/** A live page is sealed once this much has been written to it. */
export const PAGE_BYTES = 64 * 1024;

export const headerSchema = z.object({
  number: z.int(),
  /** The id of the page's first entry. */
  first: z.int(),
  previous: z.optional(hashSchema),
});
export type PageHeader = z.infer<typeof headerSchema>;

export interface Page extends PageHeader {
  readonly entries: readonly Entry[];
}

const sealedSchema = z.extend(headerSchema, { entries: z.array(z.unknown()) });

export function readPage(sealed: Uint8Array): Page {
  const page = sealedSchema.parse(JSON.parse(toText(sealed)));
  return { ...page, entries: readEntries(page.entries) };
}
