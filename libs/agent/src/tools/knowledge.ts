// Whether the model knows a file as it now is, which it must before it replaces the file (W2).
import { createHash } from 'node:crypto';
import type { Target } from './target.ts';
import type { ToolContext } from './tool.ts';

/** Of a file that `write` or `edit` may change. A change holds several copies of it in memory. */
export const MAX_FILE_BYTES: number = 4 * 2 ** 20;

export type Knowledge = 'whole' | 'part' | 'cut' | 'changed' | 'none';

export const digestOf = (bytes: Uint8Array): string => createHash('sha256').update(bytes).digest('hex');

export function knowledgeOf({ real }: Target, bytes: Buffer, context: ToolContext): Knowledge {
  if (bytes.length === 0) return 'whole';
  const digest = digestOf(bytes);
  const pages: (readonly [number, number])[] = [];
  let end = Number.POSITIVE_INFINITY;
  for (const seen of context.seen(real)) {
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
