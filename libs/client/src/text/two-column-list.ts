// Formats names and their descriptions as two aligned columns of plain text.

export type ColumnRow = readonly [name: string, meaning: string];

export function formatColumns(rows: readonly ColumnRow[]): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, meaning]) => `${name.padEnd(width)}  ${meaning}`).join('\n');
}
