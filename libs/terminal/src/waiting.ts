// What waits above the composer: pending messages, a held queue, an edit, the tray, and belay's aside.
import { type Pending, pendingLabel, sanitizeLine, sizeOf, type View } from '@belay/client';
import { BLANK, dim, type Row, span } from './row.ts';
import { prose } from './wrap.ts';

const MOST_PENDING = 5;

export function drawPending({ pending, held, editing, draft, watching }: View, width: number): Row[] {
  const rows = pending.slice(-MOST_PENDING).map((message) => drawMessage(message, message.id === editing));
  if (pending.length > MOST_PENDING) rows.unshift([dim(`  … ${pending.length - MOST_PENDING} more before these`)]);
  const hint = (text: string): void => {
    rows.push(...prose(text, width, [span('  ')], 'dim'));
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
  const rows = tray.slice(-MOST_PENDING).map(({ name, size }): Row => {
    return [span('+ ', 'cyan'), span(sanitizeLine(name)), dim(size === undefined ? '/' : ` ${sizeOf(size)}`)];
  });
  return tray.length > MOST_PENDING ? [[dim(`  … ${tray.length - MOST_PENDING} more files`)], ...rows] : rows;
}

export function drawAside({ tone, text }: NonNullable<View['aside']>, width: number): Row[] {
  return [BLANK, ...prose(text, width, [tone === 'warning' ? span('! ', 'yellow', 'bold') : span('  ')])];
}
