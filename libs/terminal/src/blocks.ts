// Draws the blocks that are drawn whole: every kind but a reply, which streams.
import { type Block, inertLine, type MessageBlock, type NoticeBlock, type ReplyBlock } from '@belay/client';
import { drawCall, folded } from './call.ts';
import { asPath } from './paths.ts';
import { dim, type Row, span } from './row.ts';
import { fit, hang, prose, wrapWords } from './wrap.ts';

const MESSAGE_LINES = 30;
const MESSAGE_EDGE: Row = [span('▌ ', 'cyan')];

export function drawBlock(block: Exclude<Block, ReplyBlock>, width: number): Row[] {
  switch (block.kind) {
    case 'message':
      return drawMessage(block, width, MESSAGE_LINES);
    case 'call':
      return drawCall(block, width);
    case 'notice':
      return drawNotice(block, width);
  }
}

export function isFolded({ text }: MessageBlock): boolean {
  return text.whole !== undefined || text.text.split('\n', MESSAGE_LINES + 1).length > MESSAGE_LINES;
}

export function drawMessage({ text, from, files }: MessageBlock, width: number, mostLines: number): Row[] {
  const lines = text.text.split('\n');
  const rows = [
    ...(from ? [fit([dim(`from ${inertLine(from)}`)], width - 2)] : []),
    ...prose(lines.slice(0, mostLines).join('\n'), width - 2, [], 'bold'),
    ...(lines.length > mostLines || text.whole ? [folded(lines.length - mostLines, !text.whole)] : []),
    ...files.flatMap(({ path }) => hang(wrapWords(asPath([dim(inertLine(path))], path), width - 4), [dim('+ ')])),
  ];
  return hang(rows, MESSAGE_EDGE, MESSAGE_EDGE);
}

function drawNotice({ tone, text }: NoticeBlock, width: number): Row[] {
  if (tone === 'info') return prose(text, width, [dim('· ')], 'dim');
  return prose(text, width, [tone === 'error' ? span('✗ ', 'red', 'bold') : span('! ', 'yellow', 'bold')]);
}
