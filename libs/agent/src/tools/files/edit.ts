// The edit tool: replaces text in a file, and leaves every other byte as it was.
import { isAscii, isUtf8 } from 'node:buffer';
import * as z from 'zod';
import { defineTool, type Plan, type Tool, ToolFailure } from '../tool.ts';
import { endsLinesWithCr, withLineEnds } from './lines.ts';
import { planChange } from './plan-change.ts';
import { findReadState } from './read-state.ts';
import { Path, resolveTarget } from './target.ts';

const Edit = z.object({
  path: Path,
  old_text: z.string().min(1).describe('Exactly as in the file, with enough around it to occur only once'),
  new_text: z.string(),
  replace_all: z.boolean().default(false).describe('Replace every occurrence'),
});

export const edit: Tool = defineTool({
  name: 'edit',
  description: `Replace text in a file that you have read. Copy old_text exactly, with its indentation and without the \
line numbers. Write line ends as \\n: the file's own are kept. Several edits in one reply are made in order.`,
  schema: Edit,
  async plan(args, context): Promise<Plan> {
    const target = await resolveTarget(args.path, context);
    return planChange(target, context, (before) => {
      if (!before) throw new ToolFailure(`${target.shown} does not exist: create it with write.`);
      const readState = findReadState(target, before, context);
      if (args.replace_all && readState === 'changed') {
        throw new ToolFailure(`${target.shown} has changed since you read it: read it again before you replace all.`);
      }
      return { after: apply(args, before, target.shown), isKnown: readState === 'whole' };
    });
  },
});

function apply({ old_text, new_text, replace_all }: z.infer<typeof Edit>, bytes: Buffer, name: string): Buffer {
  if (bytes.includes(0)) throw new ToolFailure(`${name} is binary or UTF-16, not UTF-8 text: change it with bash.`);
  if (!isUtf8(bytes) && !isAscii(Buffer.from(old_text + new_text))) {
    throw new ToolFailure(`${name} is not UTF-8, so only its ASCII text can be edited: change the rest with bash.`);
  }
  // Latin-1 has one character for each byte, so a BOM and bytes that are not UTF-8 come back out unchanged.
  const stored = bytes.toString('latin1');
  const inCr = endsLinesWithCr(stored);
  const file = inCr ? stored.replaceAll('\r', '\n') : stored;
  const asInFile = (text: string): string => Buffer.from(text).toString('latin1').replaceAll('\r\n', '\n');
  const [wanted, replacement] = [asInFile(old_text), asInFile(new_text)];
  if (wanted === replacement) throw new ToolFailure('old_text and new_text are the same.');

  const spans = find(wanted, file);
  if (spans.length === 0)
    throw new ToolFailure(`old_text is not in ${name}: read it again, and copy the text exactly.`);
  if (spans.length > 1 && !replace_all) {
    throw new ToolFailure(`old_text occurs more than once in ${name}: add lines around it, or set replace_all.`);
  }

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
