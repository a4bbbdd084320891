// Prints commands' output. All of it is sanitized, so that no name or title can send escape codes to the terminal (S5).
import { homedir } from 'node:os';
import { sanitize, sanitizedJson, sanitizeLine } from '@belay/client/sanitize';
import { wrapText } from '@belay/client/wrap';

export const print = (text: string): void => void process.stdout.write(`${sanitize(text)}\n`);

export const remark = (text: string): void => void process.stderr.write(`${sanitize(text)}\n`);

export const printJson = (value: unknown): void => void process.stdout.write(`${sanitizedJson(value, 2)}\n`);

/** Aligns every column but the last. */
export function formatTable(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(sanitizeLine));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const line = (row: readonly string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}

/** A table whose last column is prose. In a terminal that column is wrapped, but never inside `a command`. */
export function formatProseTable(rows: readonly (readonly string[])[]): string {
  const heads = formatTable(rows.map((row) => [...row.slice(0, -1), '.'])).split('\n');
  const lines = rows.map((row, at) => {
    const head = heads[at]?.slice(0, -1) ?? '';
    const room = (process.stdout.columns || Number.POSITIVE_INFINITY) - head.length;
    return head + wrapText(sanitizeLine(row.at(-1) ?? ''), room).join(`\n${' '.repeat(head.length)}`);
  });
  return lines.join('\n');
}

/** The start of a conversation's id, which commands accept in place of the whole id. */
export const shortenId = (id: string): string => id.slice(0, 8);

export const tildify = (path: string): string =>
  `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
