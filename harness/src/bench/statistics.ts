// The median and percentiles of a list of samples.
export function median(samples: readonly number[]): number {
  const sorted = samples.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function percentile(samples: readonly number[], percent: number): number {
  return Float64Array.from(samples).sort()[Math.ceil((samples.length * percent) / 100) - 1] ?? Number.NaN;
}
