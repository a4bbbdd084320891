// Draws every kind of block. Of replies it draws only thoughts, because the others are streamed.
import {
  type Block,
  formatChanges,
  formatElapsed,
  type Grammars,
  type MessageBlock,
  type NoticeBlock,
  nameOf,
  type ReplyBlock,
  sanitizeLine,
  type TurnChanges,
} from '@belay/client';
import { markAsPath, markPortLinks } from '../rows/mark-paths.ts';
import { dim, type Row, span, widthOf } from '../rows/row.ts';
import { prefixRows, truncateRow, wrapProse, wrapWords } from '../rows/wrap.ts';
import { drawPlan } from './plan.ts';
import { drawCall, drawFoldMark } from './tool-call.ts';

const MESSAGE_LINES = 30;
const MESSAGE_EDGE: Row = [span('▌ ', 'cyan')];

export function drawBlock(block: Block, width: number, grammars?: Grammars): Row[] {
  switch (block.kind) {
    case 'message':
      return drawMessage(block, width, MESSAGE_LINES);
    case 'reply':
      return drawFoldedThought(block, width);
    case 'call':
      return drawCall(block, width, grammars);
    case 'notice':
      return [...drawNotice(block, width), ...drawEnd(undefined, block.changes, width)];
    case 'plan':
      return drawPlan(block.steps, width);
    case 'end':
      return drawEnd(block.took, block.changes, width);
  }
}

/** One line: the latest words while the model thinks, and afterwards the first ones. */
function drawFoldedThought({ text, settled }: ReplyBlock, width: number): Row[] {
  const words = text.trim();
  if (words === '') return [];
  const line = settled ? words.slice(0, 4 * width) : words.slice(words.lastIndexOf('\n') + 1).slice(-4 * width);
  const [lead, key] = [dim(settled ? '∴ Thought ' : '∴ Thinking '), dim(' · ctrl-o')];
  const room = Math.max(1, width - widthOf([lead, key]));
  const gist = [span(sanitizeLine(line).replaceAll('**', ''), 'dim', 'italic')];
  const shown = settled ? truncateRow(gist, room) : (wrapWords(gist, room).at(-1) ?? []);
  return [truncateRow([lead, ...shown, key], width)];
}

export function isFolded({ text }: MessageBlock): boolean {
  return text.whole !== undefined || text.text.split('\n', MESSAGE_LINES + 1).length > MESSAGE_LINES;
}

export function drawMessage({ text, from, files }: MessageBlock, width: number, maxLines: number): Row[] {
  const lines = text.text.split('\n');
  const rows = [
    ...(from ? [truncateRow([dim(`from ${sanitizeLine(from)}`)], width - 2)] : []),
    ...wrapProse(lines.slice(0, maxLines).join('\n'), width - 2, [], 'bold'),
    ...(lines.length > maxLines || text.whole ? [drawFoldMark(lines.length - maxLines, !text.whole)] : []),
    ...files.flatMap(({ path }) =>
      prefixRows(wrapWords(markAsPath([dim(sanitizeLine(nameOf({ path })))], path), width - 4), [dim('+ ')]),
    ),
  ];
  return prefixRows(rows, MESSAGE_EDGE, MESSAGE_EDGE);
}

function drawEnd(took: number | undefined, changes: TurnChanges | undefined, width: number): Row[] {
  const time = took === undefined ? [] : [dim(`· ${formatElapsed(took)}`)];
  if (!changes) return time.length > 0 ? [time] : [];
  const gap = dim(time.length > 0 ? ' · ' : '· ');
  return wrapWords([...time, gap, span(formatChanges(changes)), dim(' · ctrl-r')], width);
}

function drawNotice({ tone, took, ...notice }: NoticeBlock, width: number): Row[] {
  const text = took === undefined ? notice.text : `${notice.text} (${formatElapsed(took)})`;
  if (tone === 'info') return wrapProse(text, width, [dim('· ')], 'dim').map(markPortLinks);
  return wrapProse(text, width, [tone === 'error' ? span('✗ ', 'red', 'bold') : span('! ', 'yellow', 'bold')]);
}
