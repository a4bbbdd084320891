// Reads the AGENTS.md files that apply to a workspace: the one in BELAY_HOME, its parent folders' and its own.

import { readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '@belay/home';
import { contains, createRedactor, listAncestors, listSecrets, readStart } from '@belay/workspace';

export interface InstructionFile {
  readonly path: string;
  readonly text: string;
}

/** In order of preference. Each folder contributes the first that it has, in any letter case. */
const NAMES = ['agents.md', 'claude.md'];
const MAX_BYTES = 32 * 1024;
const CUT = '[The rest of this file is left out: read it if you need it.]';
const NOT_READ = '[This file is left out: read it if you need it.]';

/** Returns the outermost first. The nearest files get the budget first, which is at most a third of the context. */
export function readInstructionFiles(
  workspace: string,
  settings: Environment,
  contextLimit: number,
): InstructionFile[] {
  const { BELAY_HOME } = settings;
  const found: InstructionFile[] = [];
  const seen = new Set<string>();
  let room = Math.min(MAX_BYTES, Math.floor(contextLimit));
  for (const folder of [...listAncestors(workspace), ...(BELAY_HOME ? [BELAY_HOME] : [])]) {
    try {
      const path = findInstructionFile(folder);
      if (!path) continue;
      const real = realpathSync(path);
      const { size, uid } = statSync(real);
      // Other users' files are skipped, because anyone can put a file in a parent folder such as /tmp.
      const isOurs = folder === workspace || [0, process.getuid?.(), statSync(workspace).uid].includes(uid);
      if (seen.has(real) || !isOurs) continue;
      seen.add(real);
      // A cloned repository could link this name to a secret. The model may read it itself, through the guard.
      const staysHere = folder === BELAY_HOME || (contains(folder, real) && /\.md$/i.test(real));
      const bytes = readStart(real, staysHere ? room : 0);
      room -= bytes.length;
      const text = decode(bytes, size, settings);
      if (text) found.unshift({ path, text });
    } catch {
      // Folders and files that this user cannot read are skipped.
    }
  }
  return found;
}

function findInstructionFile(folder: string): string | undefined {
  const entries = readdirSync(folder).sort();
  return NAMES.flatMap((name) => entries.filter((entry) => entry.toLowerCase() === name))
    .map((entry) => join(folder, entry))
    .find((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
}

function decode(bytes: Buffer, size: number, settings: Environment): string {
  if (bytes.includes(0) || (bytes.length === 0 && size > 0)) return NOT_READ;
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  const redact = createRedactor(listSecrets(settings));
  return bytes.length < size ? `${redact.push(text)}\n${CUT}` : redact.end(text).trim();
}
