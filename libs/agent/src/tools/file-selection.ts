// Narrows a search to the files that match a glob. ripgrep's own `--glob` would also let in what git ignores.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { toolEnvironment } from '../secrets.ts';
import { type ToolContext, ToolFailure } from './tool.ts';

export interface Selection {
  /** For the search. These never override an ignore file. */
  readonly flags?: readonly string[];
  /** Where the flags select too much, the files to show, as ripgrep names them. */
  readonly files?: ReadonlySet<string>;
}

interface Search {
  readonly rgPath: string;
  readonly cwd: string;
  /** The flags that say what is never searched. */
  readonly scope: readonly string[];
}

/** The part of a glob that a file's own name must match, if a file type can express it. */
const LAST_PART = /(?:^|\/)((?:[^/:{}]|\{[^/:{}]*\})+)$/;

export async function selectFiles(
  glob: string,
  { rgPath, cwd, scope }: Search,
  { settings, signal }: ToolContext,
): Promise<Selection> {
  if (glob.startsWith('!')) return { flags: [`--glob=${glob}`] };
  const name = LAST_PART.exec(glob)?.[1];
  const flags = name ? [`--type-add=selected:${name}`, '--type=selected'] : [];
  if (glob === name || glob === `**/${name}`) return { flags };

  const args = ['--no-config', '--no-messages', '--hidden', '--files', '--null', `--glob=${glob}`, ...scope, './'];
  const options = { cwd, env: toolEnvironment(settings), signal, maxBuffer: Number.POSITIVE_INFINITY };
  // It also exits with an error if it finds nothing, or cannot read some folder.
  const { stdout, stderr }: { stdout?: string; stderr?: string } = await promisify(execFile)(
    rgPath,
    args,
    options,
  ).catch((error) => error);
  if (stderr) throw new ToolFailure(stderr.trim());
  return { flags, files: new Set(stdout?.split('\0')) };
}
