// Formats numbers in the same way for the terminal, the manual and the chart.
import type { Standing } from '../contest.ts';
import { median } from '../scenario.ts';

export function round(value: number): string {
  return (value >= 100 ? Math.round(value) : Number(value.toPrecision(3))).toLocaleString('en', {
    maximumFractionDigits: 3,
  });
}

export const times = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 0)}x`;

/** Formats the median, followed by the range if there are several samples. */
export function spread(samples: readonly number[]): string {
  const middle = round(median(samples));
  return samples.length > 1 ? `${middle} (${round(Math.min(...samples))}-${round(Math.max(...samples))})` : middle;
}

export function verdict({ ratio, met }: Pick<Standing, 'ratio' | 'met'>): string {
  return [ratio !== undefined && times(ratio), met !== undefined && (met ? 'met' : 'MISSED')]
    .filter(Boolean)
    .join(', ');
}

/** For a failure, only the first line of the error is shown. The rest is the screen. */
export const figureOf = ({ samples, failure }: Standing): string =>
  failure === undefined ? spread(samples) : `no figure: ${failure.split('\n')[0]}`;
