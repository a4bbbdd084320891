// Runs ripgrep for the grep tool, and collects the lines that it prints, with a long one cut down to its match.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { redactStream, type SearchScope, startRipgrep } from '@belay/workspace';
import { ToolFailure } from '../tool.ts';
import { describeNoRipgrep } from './glob-filter.ts';
import { splitLines } from './lines.ts';
import { compareNames } from './paging.ts';

const FLAGS = ['--line-number', '--column', '--with-filename', '--crlf', '--no-context-separator'];
const ROW = /^\.\/([^\0]+)\0(\d+)(?::(\d+):|-)/;
const BINARY_NOTE = /\(found "\\0" byte around offset \d+\)$/;
/** Lines are sorted here, because asking ripgrep to sort would stop it searching in parallel. */
const MAX_LINES = 20_000;
const MAX_HELD_CHARACTERS = 16 * 2 ** 20;
const SHOWN_CHARACTERS = 500;
const SHOWN_BEFORE_MATCH = 150;
const MAX_STDERR_CHARACTERS = 2000;

export interface FoundLine {
  /** Relative to the folder that was searched. */
  readonly file: string;
  readonly number: number;
  /** False for a line of context. */
  readonly isMatch: boolean;
  readonly text: string;
}

export interface Found {
  readonly lines: readonly FoundLine[];
  readonly isComplete: boolean;
  /** A binary file matches. ripgrep says so only of a file that it was given by name. */
  readonly isBinary: boolean;
}

export async function findMatches(
  scope: SearchScope,
  flags: readonly string[],
  name: string,
  isWanted: (file: string) => boolean,
): Promise<Found> {
  const child = startRipgrep(scope, [...FLAGS, ...flags], `./${name}`);
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(0, MAX_STDERR_CHARACTERS);
  });
  child.on('error', (error) => (complaint = describeNoRipgrep(error)));
  const closed = new Promise<number | null>((resolve) => child.on('close', resolve));
  const lines: FoundLine[] = [];
  let isBinary = false;
  /** The rows so far of a file name that has line breaks. */
  let nameStart = '';
  try {
    for await (const rows of splitLines(redactStream(child.stdout, scope.settings), MAX_HELD_CHARACTERS)) {
      for (const row of rows) {
        const text = nameStart + row.text;
        const line = parseRow(text);
        nameStart = text.includes('\0') || BINARY_NOTE.test(text) ? '' : `${text}\n`;
        isBinary ||= !line && name !== '' && text.includes('binary file matches');
        if (line && isWanted(line.file) && isExactName(line.file, scope)) lines.push(line);
      }
      if (lines.length > MAX_LINES) return { lines: lines.sort(compareLines), isComplete: false, isBinary };
    }
    const code = await closed;
    scope.signal.throwIfAborted();
    if (lines.length === 0 && code !== 1 && complaint) throw new ToolFailure(withUsableAdvice(complaint));
    return { lines: lines.sort(compareLines), isComplete: true, isBinary };
  } finally {
    child.kill();
  }
}

/** ripgrep suggests flags, which the model has no way to pass to this tool. */
const withUsableAdvice = (complaint: string): string =>
  complaint
    .replace(/Consider enabling multiline.*/s, 'A match cannot span lines: search for one of them, with context.')
    .replace(/Consider enabling PCRE2.*/s, 'Search without that, or run grep -P with bash.')
    .trim();

const compareLines = (one: FoundLine, other: FoundLine): number =>
  one.file === other.file
    ? one.number - other.number
    : compareNames(one.file, other.file) || (one.file < other.file ? -1 : 1);

/** A CRLF in a name comes out as LF, and a wrong name cannot be checked against the policy. */
const isExactName = (file: string, { folder }: SearchScope): boolean =>
  !file.includes('\n') || existsSync(join(folder, file));

function parseRow(row: string): FoundLine | undefined {
  const [lead, file, number, byte] = ROW.exec(row) ?? [];
  if (!lead || !file) return undefined;
  const text = excerpt(row.slice(lead.length), Number(byte ?? 1) - 1);
  return { file, number: Number(number), isMatch: byte !== undefined, text };
}

function excerpt(line: string, matchByte: number): string {
  if (line.length <= SHOWN_CHARACTERS) return line;
  // Each replacement character stands for about one byte of the file.
  const before = Buffer.from(line.slice(0, matchByte).replaceAll('\ufffd', '?')).toString('utf8', 0, matchByte);
  const start = Math.max(0, Math.min(before.length - SHOWN_BEFORE_MATCH, line.length - SHOWN_CHARACTERS));
  // A copy, since a slice would keep the whole line in memory.
  const shown = Buffer.from(line.slice(start, start + SHOWN_CHARACTERS)).toString();
  return `${shown} [cut: columns ${start + 1}-${start + SHOWN_CHARACTERS} of ${line.length}; read takes a column]`;
}
