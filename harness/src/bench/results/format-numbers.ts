// Formats numbers in the same way for the terminal, the manual and the chart.
import type { ComparedEntry } from '../comparison.ts';
import type { GrowthCase } from '../scenario.ts';
import { median } from '../statistics.ts';

export function formatNumber(value: number): string {
  return (value >= 100 ? Math.round(value) : Number(value.toPrecision(3))).toLocaleString('en', {
    maximumFractionDigits: 3,
  });
}

export const formatRatio = (ratio: number): string => `${ratio.toFixed(ratio < 10 ? 2 : 0)}x`;

/** Formats the lowest and highest values, or a single value if both look the same. */
export const formatRange = (values: readonly number[], format: (value: number) => string): string =>
  [...new Set([Math.min(...values), Math.max(...values)].map(format))].join(' to ');

/** Formats the median, followed by the range if there are several samples. */
export function formatSamples(samples: readonly number[]): string {
  const middle = formatNumber(median(samples));
  const [least, most] = [Math.min(...samples), Math.max(...samples)];
  // A difference can be negative, and a hyphen would then read as a minus sign.
  const separator = least < 0 ? ' to ' : '-';
  return samples.length > 1 ? `${middle} (${formatNumber(least)}${separator}${formatNumber(most)})` : middle;
}

export function formatVerdict({ ratio, met }: Pick<ComparedEntry, 'ratio' | 'met'>): string {
  return [ratio !== undefined && formatRatio(ratio), met !== undefined && (met ? 'met' : 'MISSED')]
    .filter(Boolean)
    .join(', ');
}

/** For a failure, only the first line of the error is shown. The rest is the screen. */
export const formatEntry = ({ samples, failure }: ComparedEntry): string =>
  failure === undefined ? formatSamples(samples) : `no figure: ${failure.split('\n')[0]}`;

export const formatGrowth = ({ usual, tenfold }: GrowthCase): string => formatRatio(median(tenfold) / median(usual));
