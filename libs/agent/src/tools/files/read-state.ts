// Works out how much of a file's current content the model has seen. It must see all of it to replace the file (W2).
import { createHash } from 'node:crypto';
import type { ToolContext } from '../tool.ts';
import type { Target } from './target.ts';

/** The largest file that `write` or `edit` may change. A change holds several copies of it in memory. */
export const MAX_FILE_BYTES: number = 4 * 2 ** 20;

export type ReadState = 'whole' | 'part' | 'cut' | 'changed' | 'none';

export const digestContent = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

export function findReadState({ real }: Target, bytes: Buffer, context: ToolContext): ReadState {
  if (bytes.length === 0) return 'whole';
  const digest = digestContent(bytes);
  const pages: (readonly [number, number])[] = [];
  let end = Number.POSITIVE_INFINITY;
  for (const seen of context.fileViews(real)) {
    if (seen.digest !== digest) return pages.length > 0 ? 'part' : 'changed';
    if (seen.cut) return 'cut';
    if (!seen.lines) return 'whole';
    pages.push(seen.lines);
    end = seen.end ?? end;
    pages.sort(([one], [other]) => one - other);
    const reached = pages.reduce((line, [first, last]) => (first <= line + 1 ? Math.max(line, last) : line), 0);
    if (reached >= end) return 'whole';
  }
  return pages.length > 0 ? 'part' : 'none';
}
