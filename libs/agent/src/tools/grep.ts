// The grep tool: ripgrep, kept out of what a folder contains but is not part of it (S6).

import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isSecretFile, redactStream, startRipgrep } from '@belay/workspace';
import * as z from 'zod';
import type { ToolResult } from '../agent.ts';
import { ignoreFlags, type Selection, selectFiles } from './file-selection.ts';
import { linesOf, Page } from './lines.ts';
import { Path, planToRead, requireFile, type Target, targetOf } from './target.ts';
import { Argument, counted, defineTool, type Plan, type Tool, type ToolContext, ToolFailure } from './tool.ts';

const MAX_MATCHES = 200;
const LONGEST_LINE = 500;
const MAX_COMPLAINT_CHARACTERS = 2000;
const FLAGS = ['--line-number', '--with-filename', '--crlf'];

const Search = z.object({
  pattern: Argument.min(1).describe('A ripgrep regular expression. Start it with (?i) to ignore case'),
  path: Path.default('.'),
  glob: Argument.optional().describe('Search only files that match, such as *.ts or src/**/*.{ts,tsx}'),
  names_only: z.boolean().default(false).describe('Give only the paths of the files that match'),
});

export const grep: Tool = defineTool({
  name: 'grep',
  onlyReads: true,
  description: `Search a file or a folder for lines that match, and get up to ${MAX_MATCHES} as path:line:text. It \
skips binary files, secrets and what git ignores, unless path names them. With names_only, the pattern . and a glob, it finds files by name.`,
  schema: Search,
  plan(args, context): Plan {
    const target = targetOf(args.path, context);
    const subject = `${args.pattern} in ${target.shown}${args.glob ? ` (${args.glob})` : ''}`;
    return { ...planToRead(target, () => search(args, target, context)), subject };
  },
});

async function search(args: z.infer<typeof Search>, target: Target, context: ToolContext): Promise<ToolResult> {
  const stats = await stat(target.real);
  const folder = stats.isDirectory();
  if (!folder) requireFile(stats, target);
  const what = folder ? './' : `./${basename(target.real)}`;
  const scope = {
    folder: folder ? target.real : dirname(target.real),
    settings: context.settings,
    signal: context.signal,
  };
  const selection: Selection = folder && args.glob ? await selectFiles(args.glob, scope) : {};
  const flags = [
    ...FLAGS,
    ...ignoreFlags(scope),
    ...(args.names_only ? ['--max-count=1'] : []),
    ...(selection.flags ?? []),
  ];
  const child = startRipgrep(scope, [...flags, `--regexp=${args.pattern}`], what);
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(0, MAX_COMPLAINT_CHARACTERS);
  });
  child.on('error', (error) => {
    complaint = `ripgrep could not be run (${error.message}): install rg on this machine, or search with bash.`;
  });
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));

  const prefix = folder ? `${target.shown}/`.replace(/^\.\//, '') : target.shown;
  const page = new Page(MAX_MATCHES);
  const hidden = new Map<string, boolean>();
  const isHidden = (file: string): boolean => {
    const path = join(target.real, file);
    return selection.files?.has(file) === false || context.hides?.(path) || isSecretFile(path);
  };
  /** A line that has lost the end of its file's name cannot be judged, and is left out. */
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
    for await (const lines of linesOf(redactStream(child.stdout, context.settings), LONGEST_LINE)) {
      if (lines.filter(shown).every((line) => page.add(rowOf(line)))) continue;
      const text = [...inOrder(page), '[There are more: narrow the pattern, path or glob.]'].join('\n');
      return { status: 'ok', text, summary: `over ${page.lines.length} matches` };
    }
    const code = await closed;
    context.signal.throwIfAborted();
    if (page.lines.length === 0 && code !== 1 && complaint) throw new ToolFailure(complaint.trim());
    const text = inOrder(page).join('\n') || '[No matches.]';
    return { status: 'ok', text, summary: counted(page.lines.length, 'match', 'matches') };
  } finally {
    child.kill();
  }
}

/** ripgrep searches files in parallel, and asking it to sort would stop that. */
function inOrder({ lines }: Page): string[] {
  return lines.toSorted(new Intl.Collator('en', { numeric: true }).compare);
}
