// Reads the AGENTS.md files that bear on a workspace: the machine's, its parents' and its own.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Environment } from '@belay/home';
import { contains, createRedactor, listSecrets, readStart } from '@belay/workspace';

export interface Guidance {
  readonly path: string;
  readonly text: string;
}

/** The first that a folder has, in any letter case. */
const NAMES = ['agents.md', 'claude.md'];
const MAX_BYTES = 32 * 1024;
const CUT = '[The rest of this file is left out: read it if you need it.]';
const NOT_READ = '[This file is left out: read it if you need it.]';

/** Farthest first. The nearest have first call on the room, which is a third of a small context at most. */
export function readGuidance(workspace: string, settings: Environment, contextLimit: number): Guidance[] {
  const { BELAY_HOME } = settings;
  const found: Guidance[] = [];
  const seen = new Set<string>();
  let room = Math.min(MAX_BYTES, Math.floor(contextLimit));
  for (const folder of [...foldersFrom(workspace), ...(BELAY_HOME ? [BELAY_HOME] : [])]) {
    try {
      const path = fileIn(folder);
      if (!path) continue;
      const real = realpathSync(path);
      const { size, uid } = statSync(real);
      // Anyone can put a file in /tmp.
      const isOurs = folder === workspace || [0, process.getuid?.(), statSync(workspace).uid].includes(uid);
      if (seen.has(real) || !isOurs) continue;
      seen.add(real);
      // A cloned repository could link this name to a secret. Left to the model, the read goes through the guard.
      const staysHere = folder === BELAY_HOME || (contains(folder, real) && /\.md$/i.test(real));
      const bytes = readStart(real, staysHere ? room : 0);
      room -= bytes.length;
      const text = textOf(bytes, size, settings);
      if (text) found.unshift({ path, text });
    } catch {
      // A folder or file that is closed to this user has nothing to say.
    }
  }
  return found;
}

function foldersFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder))];
}

function fileIn(folder: string): string | undefined {
  const entries = readdirSync(folder).sort();
  return NAMES.flatMap((name) => entries.filter((entry) => entry.toLowerCase() === name))
    .map((entry) => join(folder, entry))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

function textOf(bytes: Buffer, size: number, settings: Environment): string {
  if (bytes.includes(0) || (bytes.length === 0 && size > 0)) return NOT_READ;
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  const redact = createRedactor(listSecrets(settings));
  return bytes.length < size ? `${redact.push(text)}\n${CUT}` : redact.end(text).trim();
}
