// Narrows a search to the files that match a glob. ripgrep's own `--glob` would also let in what git ignores.
import { text } from 'node:stream/consumers';
import { findCheckoutRoot, type SearchScope, startRipgrep } from '@belay/workspace';
import { ToolFailure } from './tool.ts';

export interface Selection {
  /** For the search. These never override an ignore file. */
  readonly flags?: readonly string[];
  /** Where the flags select too much, the files to show, as ripgrep names them. */
  readonly files?: ReadonlySet<string>;
}

/** Outside a repository ripgrep would not read .gitignore. Inside one, this flag would make it read those above too. */
export const ignoreFlags = ({ folder }: SearchScope): string[] =>
  findCheckoutRoot(folder) ? [] : ['--no-require-git'];

/** The part of a glob that a file's own name must match, if a file type can express it. */
const LAST_PART = /(?:^|\/)((?:[^/:{}]|\{[^/:{}]*\})+)$/;

export async function selectFiles(glob: string, scope: SearchScope): Promise<Selection> {
  if (glob.startsWith('!')) return { flags: [`--glob=${glob}`] };
  const name = LAST_PART.exec(glob)?.[1];
  const flags = name ? [`--type-add=selected:${name}`, '--type=selected'] : [];
  if (glob === name || glob === `**/${name}`) return { flags };

  const child = startRipgrep(scope, ['--files', `--glob=${glob}`, ...ignoreFlags(scope)], './');
  // The search that follows reports a ripgrep that cannot start. Finding nothing is an error status too.
  child.on('error', () => {});
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr)]);
  if (stderr) throw new ToolFailure(stderr.trim());
  return { flags, files: new Set(stdout.split('\0')) };
}
