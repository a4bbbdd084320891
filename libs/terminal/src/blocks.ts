// Draws the blocks that are drawn whole: every kind but a reply, which streams.
import {
  type Block,
  type MessageBlock,
  type NoticeBlock,
  type PlanBlock,
  type ReplyBlock,
  sanitizeLine,
  tookText,
} from '@belay/client';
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
    case 'plan':
      return drawPlan(block, width);
    case 'end':
      return [[dim(`· ${tookText(block.took)}`)]];
  }
}

export function isFolded({ text }: MessageBlock): boolean {
  return text.whole !== undefined || text.text.split('\n', MESSAGE_LINES + 1).length > MESSAGE_LINES;
}

export function drawMessage({ text, from, files }: MessageBlock, width: number, mostLines: number): Row[] {
  const lines = text.text.split('\n');
  const rows = [
    ...(from ? [fit([dim(`from ${sanitizeLine(from)}`)], width - 2)] : []),
    ...prose(lines.slice(0, mostLines).join('\n'), width - 2, [], 'bold'),
    ...(lines.length > mostLines || text.whole ? [folded(lines.length - mostLines, !text.whole)] : []),
    ...files.flatMap(({ path }) => hang(wrapWords(asPath([dim(sanitizeLine(path))], path), width - 4), [dim('+ ')])),
  ];
  return hang(rows, MESSAGE_EDGE, MESSAGE_EDGE);
}

function drawPlan({ steps }: PlanBlock, width: number): Row[] {
  const done = steps.filter(({ state }) => state === 'done').length;
  const rows = steps.flatMap(({ text, state }) => {
    if (state === 'done') return prose(sanitizeLine(text), width, [span('  ✓ ', 'green')], 'dim');
    if (state === 'running') return prose(sanitizeLine(text), width, [span('  ● ', 'cyan')], 'bold');
    return prose(sanitizeLine(text), width, [dim('  ○ ')]);
  });
  return [[span('Plan', 'bold'), dim(` · ${done} of ${steps.length} done`)], ...rows];
}

function drawNotice({ tone, took, ...notice }: NoticeBlock, width: number): Row[] {
  const text = took === undefined ? notice.text : `${notice.text} (${tookText(took)})`;
  if (tone === 'info') return prose(text, width, [dim('· ')], 'dim');
  return prose(text, width, [tone === 'error' ? span('✗ ', 'red', 'bold') : span('! ', 'yellow', 'bold')]);
}
