// Draws what sits just above the composer: pending messages with their hints, attached files, and the notice.
import { formatSize, type Pending, pendingLabel, sanitizeLine, type View } from '@belay/client';
import { BLANK, dim, type Row, span } from '../rows/row.ts';
import { wrapProse } from '../rows/wrap.ts';

const MAX_PENDING_ROWS = 5;

export function drawPending({ pending, held, editing, draft, watching }: View, width: number): Row[] {
  const rows = pending.slice(-MAX_PENDING_ROWS).map((message) => drawMessage(message, message.id === editing));
  if (pending.length > MAX_PENDING_ROWS)
    rows.unshift([dim(`  … ${pending.length - MAX_PENDING_ROWS} more before these`)]);
  const hint = (text: string): void => {
    rows.push(...wrapProse(text, width, [span('  ')], 'dim'));
  };
  if (editing && !watching) hint('enter replaces the message · esc keeps it');
  else if (pending.some(({ heldForEdit }) => heldForEdit))
    hint(`the queue waits for that edit${draft === '' && !watching ? ' · up opens it' : ''}`);
  else if (held && pending.length > 0) hint('held since the stop · enter goes on');
  else if (pending.length > 0 && draft === '' && !watching) hint('up edits the last one');
  return rows.length > 0 ? [BLANK, ...rows] : [];
}

function drawMessage(message: Pending, editing: boolean): Row {
  const { state, text, files } = message;
  return [
    span('○ ', state === 'queued' ? 'dim' : 'yellow'),
    dim(`${pendingLabel(message, editing)}: `),
    span(sanitizeLine(text)),
    ...files.map((name) => dim(` + ${sanitizeLine(name)}`)),
  ];
}

export function drawTray({ tray, watching }: View): Row[] {
  if (watching && !watching.keepsKeys) return [];
  const rows = tray.slice(-MAX_PENDING_ROWS).map(({ name, size }): Row => {
    return [span('+ ', 'cyan'), span(sanitizeLine(name)), dim(size === undefined ? '/' : ` ${formatSize(size)}`)];
  });
  return tray.length > MAX_PENDING_ROWS ? [[dim(`  … ${tray.length - MAX_PENDING_ROWS} more files`)], ...rows] : rows;
}

export function drawNotice({ tone, text }: NonNullable<View['notice']>, width: number): Row[] {
  return [BLANK, ...wrapProse(text, width, [tone === 'warning' ? span('! ', 'yellow', 'bold') : span('  ')])];
}
