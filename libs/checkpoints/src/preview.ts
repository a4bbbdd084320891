// Changes as a person reads them. Model keys are redacted, as in any tool's output (E4).
import { createHash } from 'node:crypto';
import { open, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { redactedText, type Turn } from '@belay/agent';
import { makeFolder } from '@belay/home';
import { MAX_SHOWN_CHARACTERS } from './limits.ts';
import { shown } from './names.ts';
import type { Change } from './shadow.ts';
import type { Site } from './snapshot.ts';

/** For a file that is new, one that differs, and one that is gone. */
export type Verbs = readonly [added: string, changed: string, deleted: string];

/** Every file by name, and then the diff. Of a long diff this has the start, and says which file has it all. */
export async function preview(
  turn: Turn,
  site: Site,
  base: string,
  changes: readonly Change[],
  verbs: Verbs,
): Promise<string> {
  const width = Math.max(...verbs.map((verb) => verb.length));
  const list = changes.map(({ name, from, to }) => `${verbs[from ? (to ? 1 : 2) : 0].padEnd(width)}  ${shown(name)}\n`);
  // The text differs whenever the changes do, so that after a restart an answer counts only for what was shown.
  const digest = createHash('sha256').update(JSON.stringify(changes)).digest('hex').slice(0, 12);
  const path = join(makeFolder(turn.folder), `changes-${digest}.diff`);
  const file = await open(path, 'w', 0o600);
  let diff = '';
  try {
    for await (const text of redactedText(site.shadow.patch(base, changes), site.settings)) {
      site.signal?.throwIfAborted();
      if (diff.length <= MAX_SHOWN_CHARACTERS) diff += text;
      await file.writeFile(text);
    }
  } finally {
    await file.close();
  }
  if (diff.length <= MAX_SHOWN_CHARACTERS) await rm(path);
  else diff = `${diff.slice(0, diff.lastIndexOf('\n', MAX_SHOWN_CHARACTERS) + 1)}\nThe whole diff is in ${path}\n`;
  return `${list.join('')}\n${diff.replace(/^index [0-9a-f]+\.\..*\n(?!Binary)/gm, '')}`;
}
