// Replaces text in a file's bytes, and leaves every other byte as it was.
import { isAscii, isUtf8 } from 'node:buffer';
import { ToolFailure } from '../tool.ts';
import { endsLinesWithCr, withLineEnds } from './lines.ts';

export interface Replacement {
  readonly old_text: string;
  readonly new_text: string;
  readonly replace_all?: boolean;
}

/** `typed` is what the model would put in the file or look for in it. */
export function requireEditable(bytes: Buffer, typed: string, name: string): void {
  if (bytes.includes(0)) throw new ToolFailure(`${name} is binary or UTF-16, not UTF-8 text: change it with bash.`);
  if (!isUtf8(bytes) && !isAscii(Buffer.from(typed))) {
    throw new ToolFailure(`${name} is not UTF-8, so only its ASCII text can be edited: change the rest with bash.`);
  }
}

/** Returns the new bytes or, unless the text occurs as often as it may, the line of each occurrence. */
export function replaceText({ old_text, new_text, replace_all }: Replacement, bytes: Buffer): Buffer | number[] {
  // Latin-1 has one character for each byte, so a BOM and bytes that are not UTF-8 come back out unchanged.
  const stored = bytes.toString('latin1');
  const inCr = endsLinesWithCr(stored);
  const file = inCr ? stored.replaceAll('\r', '\n') : stored;
  const asInFile = (text: string): string => Buffer.from(text).toString('latin1').replaceAll('\r\n', '\n');
  const [wanted, replacement] = [asInFile(old_text), asInFile(new_text)];
  if (wanted === replacement) throw new ToolFailure('old_text and new_text are the same.');

  const spans = find(wanted, file);
  if (spans.length === 0 || (spans.length > 1 && !replace_all)) return listLines(spans, file);

  if (wanted[0] !== replacement[0] && !isUtf8(bytes)) requireWholeCharacters(spans, file);

  let edited = '';
  let done = 0;
  for (const { start, end } of spans) {
    if (start < done) continue;
    const nearby = replacement.includes('\n') ? lineEndNear(file, start) : '';
    edited += file.slice(done, start) + withLineEnds(replacement, file.slice(start, end), nearby);
    done = end;
  }
  edited += file.slice(done);
  return Buffer.from(inCr ? edited.replaceAll('\n', '\r') : edited, 'latin1');
}

/** In Shift JIS, GBK and Big5, a character's second byte can be an ASCII letter, a backslash or a bracket. */
function requireWholeCharacters(spans: readonly { start: number }[], file: string): void {
  const unclear = spans.filter(({ start }) => start > 0 && /[\x80-\xff][@-~]/.test(file.slice(start - 1, start + 1)));
  if (unclear.length === 0) return;
  const [line] = listLines(unclear, file);
  throw new ToolFailure(
    `The file is not UTF-8, and at line ${line} old_text may start inside a character: change it with bash and iconv.`,
  );
}

function listLines(spans: readonly { start: number }[], file: string): number[] {
  let [line, passed] = [1, 0];
  return spans.map(({ start }) => {
    for (; passed < start; passed++) if (file[passed] === '\n') line++;
    return line;
  });
}

/** Finds every occurrence of `wanted`, including overlapping ones. An LF in `wanted` also matches CRLF. */
function find(wanted: string, file: string): { start: number; end: number }[] {
  const plain = file.replaceAll('\r\n', '\n');
  const [startInFile, endInFile] = [positionMapper(file), positionMapper(file)];
  const spans = [];
  for (let index = plain.indexOf(wanted); index >= 0; index = plain.indexOf(wanted, index + 1)) {
    spans.push({ start: startInFile(index), end: endInFile(index + wanted.length) });
  }
  return spans;
}

/** Maps positions in the LF-only text to positions in `file`. They must be asked for in increasing order. */
function positionMapper(file: string): (plain: number) => number {
  let passed = 0;
  let position = 0;
  return (plain) => {
    for (; passed < plain; passed++) position += file.startsWith('\r\n', position) ? 2 : 1;
    return position;
  };
}

function lineEndNear(file: string, position: number): string {
  const next = file.indexOf('\n', position);
  return file[(next >= 0 ? next : file.lastIndexOf('\n')) - 1] === '\r' ? '\r\n' : '\n';
}
