// Draws the status line under the composer, and the spinner above it.
import { formatDuration, SECOND, sanitizeLine, statusParts, type View } from '@belay/client';
import { BLANK, dim, type Row, span } from '../rows/row.ts';
import { cellWidth } from '../rows/width.ts';
import { wrapProse } from '../rows/wrap.ts';
import type { FrameTime } from './frame-time.ts';

const SPINNER = '⠋⠙⠸⠴⠦⠇';
const SPINNER_STEP_MS = 250;
const SEPARATOR = ' · ';
const INDENT = '  ';

export function drawStatus(view: View, time: FrameTime, width: number): Row[] {
  const { connection } = view;
  if (connection.state === 'reconnecting') {
    const down = formatDuration(time.since(connection.since, SECOND));
    return [
      ...wrapProse(
        `reconnecting to ${sanitizeLine(connection.machine)}${SEPARATOR}${down}`,
        width,
        [span('! ', 'yellow')],
        'bold',
      ),
      ...(connection.why ? wrapProse(sanitizeLine(connection.why), width, [span(INDENT)], 'dim') : []),
    ];
  }
  const parts = statusParts(view)
    .filter(({ text }) => text !== '')
    .map((part) => (part.isElsewhere ? { ...part, text: `${part.text} (ctrl-t)` } : part));
  const line = (): string => INDENT + parts.map(({ text }) => text).join(SEPARATOR);
  while (parts.length > 1 && cellWidth(line()) > width) {
    const least = Math.min(...parts.map(({ priority }) => priority));
    const index = parts.findIndex(({ priority }) => priority === least);
    parts.splice(index, 1);
  }
  const drawn = parts.map(({ text, isElsewhere }) => (isElsewhere ? span(text, 'bold', 'magenta') : dim(text)));
  return [drawn.flatMap((part, index) => [dim(index === 0 ? INDENT : SEPARATOR), part])];
}

/** The terminal's title, which starts with the state because a tab shows only a few letters. */
export function formatTitle({ connection, question, turn, title, location, elsewhere }: View): string {
  const state = connection.state === 'reconnecting' ? 'offline' : question ? 'waiting' : turn ? 'running' : 'idle';
  const others = elsewhere?.waiting ? `${elsewhere.waiting} waiting elsewhere` : '';
  return [state, others, title || location, 'belay'].filter(Boolean).join(SEPARATOR);
}

/** Draws nothing while the turn waits for the user, or while offline, when the turn's state is unknown. */
export function drawSpinner({ turn, question, connection, guest }: View, time: FrameTime): Row[] {
  if (!turn || (question && !question.optional) || connection.state !== 'connected') return [];
  const elapsed = time.since(turn.since, SPINNER_STEP_MS);
  const mark = SPINNER.charAt((elapsed / SPINNER_STEP_MS) % SPINNER.length);
  const silence = turn.silentSince && `silent for ${formatDuration(time.since(turn.silentSince, SPINNER_STEP_MS))}`;
  const parts = [`working ${formatDuration(elapsed)}`, silence, !guest && 'esc stops'];
  return [BLANK, [span(mark, 'cyan'), dim(` ${parts.filter(Boolean).join(SEPARATOR)}`)]];
}
