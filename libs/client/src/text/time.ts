// Formats durations and ages.

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNITS: Readonly<Record<string, number>> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY, w: 7 * DAY };

/** Reads a span such as `30m` or `1.5d`, and returns milliseconds. */
export function parseSpan(text: string): number | undefined {
  const [, number, unit = ''] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(text.toLowerCase()) ?? [];
  const ms = UNITS[unit];
  return ms && Number(number) * ms;
}

/** Such as `12s`, `3m 5s`, `3m` or `9h 2m`. */
export function formatDuration(ms: number): string {
  if (ms < MINUTE) return `${Math.floor(ms / SECOND)}s`;
  if (ms < HOUR) return inUnits(ms, MINUTE, 'm', SECOND, 's');
  return ms < DAY ? inUnits(ms, HOUR, 'h', MINUTE, 'm') : inUnits(ms, DAY, 'd', HOUR, 'h');
}

/** Shows tenths of a second for a short duration, since a turn can take less than a second. */
export const formatElapsed = (ms: number): string =>
  ms < 10 * SECOND ? `${(ms / SECOND).toFixed(1)}s` : formatDuration(ms);

export function ago(at: number, now: number = Date.now()): string {
  return now - at < MINUTE ? 'just now' : `${formatDuration(now - at).split(' ')[0]} ago`;
}

function inUnits(ms: number, large: number, largeName: string, small: number, smallName: string): string {
  const rest = Math.floor((ms % large) / small);
  return `${Math.floor(ms / large)}${largeName}${rest > 0 ? ` ${rest}${smallName}` : ''}`;
}
