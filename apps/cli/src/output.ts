// How commands print. Whatever they print is inert, so no name or title can drive the terminal.
import { homedir } from 'node:os';
import { inert, inertJson, inertLine } from '@belay/client/inert';

export const print = (text: string): void => void process.stdout.write(`${inert(text)}\n`);

export const remark = (text: string): void => void process.stderr.write(`${inert(text)}\n`);

export const printJson = (value: unknown): void => void process.stdout.write(`${inertJson(value, 2)}\n`);

/** Aligns every column but the last. */
export function table(rows: readonly (readonly string[])[]): string {
  const cells = rows.map((row) => row.map(inertLine));
  const widths = (cells[0] ?? []).map((_, at) => cells.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const line = (row: readonly string[]): string => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join('  ');
  return cells.map((row) => line(row).trimEnd()).join('\n');
}

export const tilde = (path: string): string =>
  `${path}/`.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path;

export const count = (number: number, noun: string): string =>
  `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
