// Colours the lines of a unified diff.
import { type Span, type Style, span } from '../rows/row.ts';

const STYLES: Readonly<Record<string, Style>> = { '+': 'green', '-': 'red', '@': 'dim', '\\': 'dim' };

export function diffLine(line: string): Span {
  const style = STYLES[line.charAt(0)];
  return style ? span(line, style) : span(line);
}
