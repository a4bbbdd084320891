// The status line under the composer, and the sign of work above it.
import { duration, SECOND, sanitizeLine, statusParts, type View } from '@belay/client';
import type { Moment } from './moment.ts';
import { BLANK, cells, dim, type Row, span } from './row.ts';
import { prose } from './wrap.ts';

const SPINNER = '⠋⠙⠸⠴⠦⠇';
const SPINNER_STEP_MS = 250;
const SEPARATOR = ' · ';
const INDENT = '  ';

export function drawStatus(view: View, moment: Moment, width: number): Row[] {
  const { link } = view;
  if (link.state === 'reconnecting') {
    const down = duration(moment.since(link.since, SECOND));
    return [
      ...prose(
        `reconnecting to ${sanitizeLine(link.machine)}${SEPARATOR}${down}`,
        width,
        [span('! ', 'yellow')],
        'bold',
      ),
      ...(link.why ? prose(sanitizeLine(link.why), width, [span(INDENT)], 'dim') : []),
    ];
  }
  const parts = statusParts(view).filter(({ text }) => text !== '');
  const line = (): string => INDENT + parts.map(({ text }) => text).join(SEPARATOR);
  while (parts.length > 1 && cells(line()) > width) {
    const least = Math.min(...parts.map(({ weight }) => weight));
    const index = parts.findIndex(({ weight }) => weight === least);
    parts.splice(index, 1);
  }
  return [[dim(line())]];
}

/** Nothing while the turn waits for the person, or while the link is down and nobody can say that it works. */
export function drawWork({ turn, question, link }: View, moment: Moment): Row[] {
  if (!turn || question || link.state !== 'connected') return [];
  const elapsed = moment.since(turn.since, SPINNER_STEP_MS);
  const mark = SPINNER.charAt((elapsed / SPINNER_STEP_MS) % SPINNER.length);
  return [BLANK, [span(mark, 'cyan'), dim(` working ${duration(elapsed)}${SEPARATOR}esc stops`)]];
}
