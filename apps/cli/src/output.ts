// How commands print. Whatever they print is inert, so no name or title can drive the terminal.
import { homedir } from 'node:os';
import { inertJson, sanitize, sanitizeLine } from '@belay/client/sanitize';
import { wrapText } from '@belay/client/wrap';

export const print = (text: string): void => void process.stdout.write(`${sanitize(text)}\n`);

export const remark = (text: string): void => void process.stderr.write(`${sanitize(text)}\n`);

export const printJson = (value: unknown): void => void process.stdout.write(`${inertJson(value, 2)}\n`);

/** Aligns every column but the last. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(sanitizeLine));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const line = (row: readonly string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}

/** A table whose last column is prose. In a terminal that wraps under itself, and never inside `a command`. */
export function proseTable(rows: readonly (readonly string[])[]): string {
  const heads = table(rows.map((row) => [...row.slice(0, -1), '.'])).split('\n');
  const lines = rows.map((row, at) => {
    const head = heads[at]?.slice(0, -1) ?? '';
    const room = (process.stdout.columns || Number.POSITIVE_INFINITY) - head.length;
    return head + wrapText(sanitizeLine(row.at(-1) ?? ''), room).join(`\n${' '.repeat(head.length)}`);
  });
  return lines.join('\n');
}

export const tilde = (path: string): string =>
  `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
