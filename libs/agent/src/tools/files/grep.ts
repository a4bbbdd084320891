// The grep tool: searches with ripgrep, and leaves out secrets and whatever is not part of the workspace (S6).

import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isSecretFile, redactStream, startRipgrep } from '@belay/workspace';
import * as z from 'zod';
import type { ToolResult } from '../../agent.ts';
import { Argument, counted, defineTool, type Plan, type Tool, type ToolContext, ToolFailure } from '../tool.ts';
import { ignoreFlags, type Selection, selectFiles } from './glob-filter.ts';
import { Page, splitLines } from './lines.ts';
import { Path, planToRead, requireFile, resolveTarget, type Target } from './target.ts';

const MAX_MATCHES = 200;
const LONGEST_LINE = 500;
const MAX_STDERR_CHARACTERS = 2000;
const FLAGS = ['--line-number', '--with-filename', '--crlf'];

const Search = z.object({
  pattern: Argument.min(1).describe('A ripgrep regular expression. Start it with (?i) to ignore case'),
  path: Path.default('.'),
  glob: Argument.optional().describe('Search only files that match, such as *.ts or src/**/*.{ts,tsx}'),
  names_only: z.boolean().default(false).describe('Give only the paths of the files that match'),
});

export const grep: Tool = defineTool({
  name: 'grep',
  readOnly: true,
  description: `Search a file or a folder for lines that match, and get up to ${MAX_MATCHES} as path:line:text. It \
skips binary files, secrets and what git ignores, unless path names them. With names_only, the pattern . and a glob, it finds files by name.`,
  schema: Search,
  async plan(args, context): Promise<Plan> {
    const target = await resolveTarget(args.path, context);
    const subject = `${args.pattern} in ${target.shown}${args.glob ? ` (${args.glob})` : ''}`;
    return { ...planToRead(target, () => search(args, target, context)), subject };
  },
});

async function search(args: z.infer<typeof Search>, target: Target, context: ToolContext): Promise<ToolResult> {
  const stats = await stat(target.real);
  const folder = stats.isDirectory();
  if (!folder) requireFile(stats, target);
  const what = folder ? './' : `./${basename(target.real)}`;
  const { settings, signal } = context;
  const scope = { folder: folder ? target.real : dirname(target.real), settings, signal };
  const selection: Selection = folder && args.glob ? await selectFiles(args.glob, scope) : {};
  const flags = [...FLAGS, ...ignoreFlags(scope), ...(selection.flags ?? [])];
  if (args.names_only) flags.push('--max-count=1');
  const child = startRipgrep(scope, [...flags, `--regexp=${args.pattern}`], what);
  let errorOutput = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    errorOutput = (errorOutput + text).slice(0, MAX_STDERR_CHARACTERS);
  });
  child.on('error', (error) => {
    errorOutput = `ripgrep could not be run (${error.message}): install rg on this machine, or search with bash.`;
  });
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));

  const prefix = folder ? `${target.shown}/`.replace(/^\.\//, '') : target.shown;
  const page = new Page(MAX_MATCHES);
  const hidden = new Map<string, boolean>();
  const isHidden = (file: string): boolean => {
    const path = join(target.real, file);
    return selection.files?.has(file) === false || context.isHidden?.(path) || isSecretFile(path);
  };
  /** A line that was cut off inside its file name cannot be checked against the policy, so it is left out. */
  const shown = (line: string): boolean => {
    if (!folder) return true;
    const [file = '', match] = line.split('\0', 2);
    if (match === undefined || !file.startsWith(what)) return false;
    if (!hidden.has(file)) hidden.set(file, isHidden(file));
    return !hidden.get(file);
  };
  const rowOf = (line: string): string =>
    prefix + (args.names_only ? line.replace(/\0.*/s, '') : line.replace('\0', ':')).slice(what.length);
  try {
    for await (const lines of splitLines(redactStream(child.stdout, context.settings), LONGEST_LINE)) {
      if (lines.filter(shown).every((line) => page.add(rowOf(line)))) continue;
      const text = [...sortLines(page), '[There are more: narrow the pattern, path or glob.]'].join('\n');
      return { status: 'ok', text, summary: `over ${page.lines.length} matches` };
    }
    const code = await closed;
    context.signal.throwIfAborted();
    if (page.lines.length === 0 && code !== 1 && errorOutput) throw new ToolFailure(errorOutput.trim());
    const text = sortLines(page).join('\n') || '[No matches.]';
    return { status: 'ok', text, summary: counted(page.lines.length, 'match', 'matches') };
  } finally {
    child.kill();
  }
}

/** Sorted here, because asking ripgrep to sort would stop it searching in parallel. */
function sortLines({ lines }: Page): string[] {
  return lines.toSorted(new Intl.Collator('en', { numeric: true }).compare);
}
