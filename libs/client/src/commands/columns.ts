// Lays out names and what they mean as plain text.

export type Row = readonly [name: string, meaning: string];

export function columns(rows: readonly Row[]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, meaning]) => `${name.padEnd(width)}  ${meaning}`).join('\n');
}
