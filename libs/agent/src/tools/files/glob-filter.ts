// Narrows a search to the files that match a glob. ripgrep's own `--glob` would also include files that git ignores.
import { messageOf } from '@belay/wire';
import { type FileList, findCheckoutRoot, listFiles, type SearchScope } from '@belay/workspace';
import { ToolFailure } from '../tool.ts';
import type { Target } from './target.ts';

export interface Selection {
  /** Flags for the search, which never override an ignore file. */
  readonly flags?: readonly string[];
  /** If the flags select too much, the files to show, relative to the folder. */
  readonly files?: ReadonlySet<string>;
}

/** Outside a repository ripgrep needs this flag to read .gitignore. Inside one, it would read those above it too. */
export const ignoreFlags = ({ folder }: SearchScope): string[] =>
  findCheckoutRoot(folder) ? [] : ['--no-require-git'];

export const describeNoRipgrep = (error: unknown): string =>
  `ripgrep could not be run (${messageOf(error)}): install rg on this machine, or search with bash.`;

/** The part of a glob that a file's base name must match, if a ripgrep file type can express it. */
const LAST_PART = /(?:^|\/)((?:[^/:{}]|\{[^/:{}]*\})+)$/;

/**
 * Chooses how to read a glob, by whether any file matches. Its brackets may be part of a name, as in `app/[id]/*.tsx`,
 * it may begin with the path of the folder that is searched, and it may be a list such as `*.ts,*.tsx`. `flags` are
 * those of the search itself.
 */
export async function interpretGlob(
  glob: string,
  { path, shown }: Target,
  scope: SearchScope,
  flags: readonly string[] = [],
): Promise<string> {
  const sign = glob.startsWith('!') ? '!' : '';
  const given = anchor(glob.slice(sign.length), ['./', `${path}/`]);
  const anchored = [given, anchor(given, [`${shown}/`, `/${shown}/`])];
  const readings = new Set(anchored.flatMap((each) => [each.replace(/(?<!\\)[[\]]/g, '\\$&'), each]));
  if (/^[^{}]+,[^{}]+$/.test(given)) readings.add(`{${given.replace(/, +/g, ',')}}`);
  for (const reading of readings.size > 1 ? readings : []) {
    // What is excluded may be a folder.
    const inside = sign ? [`--glob=${reading.includes('/') ? '' : '**/'}${reading}/**`] : [];
    // If no reading is valid, the search itself reports that.
    const found = await findFiles(scope, [...flags, `--glob=${reading}`, ...inside]).catch(() => undefined);
    if (found?.files.length) return sign + reading;
  }
  return sign + given;
}

function anchor(glob: string, leads: readonly string[]): string {
  const lead = leads.find((each) => glob.startsWith(each));
  return lead ? `/${glob.slice(lead.length)}` : glob;
}

export async function selectFiles(glob: string, scope: SearchScope): Promise<Selection> {
  if (glob.startsWith('!')) return { flags: [`--glob=${glob}`] };
  const name = LAST_PART.exec(glob)?.[1];
  const flags = name ? [`--type-add=selected:${name}`, '--type=selected'] : [];
  if (glob === name || glob === `**/${name}`) return { flags };
  return { flags, files: new Set((await findFiles(scope, [`--glob=${glob}`])).files) };
}

export async function findFiles(scope: SearchScope, flags: readonly string[]): Promise<FileList> {
  const found = await listFiles(scope, [...ignoreFlags(scope), ...flags]).catch((error: unknown) => {
    throw new ToolFailure(describeNoRipgrep(error));
  });
  scope.signal.throwIfAborted();
  if (found.complaint && found.files.length === 0) throw new ToolFailure(found.complaint);
  return found;
}
