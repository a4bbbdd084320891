// Gives new text the BOM, line endings and non-UTF-8 bytes of the file that it replaces, which `read` does not show.
import { isAscii, isUtf8 } from 'node:buffer';
import { ToolFailure } from '../tool.ts';
import { endsLinesWithCr, withLineEnds } from './lines.ts';

// Latin-1 has one character for each byte, so bytes that are not UTF-8 come back out unchanged.
const BOM = '\xef\xbb\xbf';

export function matchFormat(before: Buffer, content: string, name: string): Buffer {
  const stored = before.toString('latin1');
  const bom = stored.startsWith(BOM) ? BOM : '';
  const inCr = endsLinesWithCr(stored);
  const old = inCr ? stored.slice(bom.length).replaceAll('\r', '\n') : stored.slice(bom.length);
  const text = bom ? content.replace(/^\ufeff/, '') : content;
  const bytes = isUtf8(before) ? Buffer.from(text).toString('latin1') : restoreNonAsciiLines(text, old, name);
  // If the new text already has CRLF, its line endings are deliberate.
  const ended = bytes.includes('\r\n') ? bytes : withLineEnds(bytes, old, '\n');
  return Buffer.from(bom + (inCr && !bytes.includes('\r\n') ? ended.replaceAll('\n', '\r') : ended), 'latin1');
}

/** The encoding is unknown, so a line with non-ASCII bytes can only be kept unchanged or removed. */
function restoreNonAsciiLines(text: string, old: string, name: string): string {
  const asRead = (line: string): string => Buffer.from(line, 'latin1').toString();
  const oldLines = Map.groupBy(old.split(/\r?\n/), asRead);
  const counts = Map.groupBy(text.split(/\r?\n/), (line) => line);
  const used = new Map<string, number>();
  return text.replace(/[^\n]+?(?=\r?\n|$)/g, (line) => {
    if (isAscii(Buffer.from(line))) return line;
    const candidates = oldLines.get(line) ?? [];
    const at = used.get(line) ?? 0;
    used.set(line, at + 1);
    // Lines that differ only in such bytes look the same, and can be matched up only if all of them are still there.
    const isClear = candidates.length === counts.get(line)?.length || new Set(candidates).size === 1;
    if (isClear) return candidates[at] ?? candidates[0] ?? line;
    throw new ToolFailure(
      `${name} is not UTF-8, and this would lose its other characters: change its ASCII text with edit, or convert it.`,
    );
  });
}
