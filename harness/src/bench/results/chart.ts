// Draws the manual's chart, which shows each of belay's results as a ratio to the best peer, beside its target.
import type { Comparison } from '../comparison.ts';
import { formatRange, formatRatio } from './format-numbers.ts';
import { ratedEntries } from './tables.ts';

const [WIDTH, LEFT, TOP, ROW, BAR] = [940, 480, 64, 30, 14];
/** The width in pixels of a ratio of 1, and the largest ratio that is drawn before a bar is cut short. */
const [PEER_WIDTH, MAX_RATIO] = [220, 1.5];

const LEGEND =
  "Solid is belay's best transport and runtime, and pale its worst. " +
  'The vertical mark is the target, and orange is over it.';

/** The chart paints its own background, because an image cannot see the theme of the page that shows it. */
const STYLE = `
  svg { font: 13px system-ui, sans-serif; --background: #fff; --ink: #1f2328; --met: #0969da; --missed: #bc4c00 }
  @media (prefers-color-scheme: dark) { svg { --background: #0d1117; --ink: #e6edf3; --met: #58a6ff; --missed: #f0883e } }
  text { fill: var(--ink) } line { stroke: var(--ink) }
  .background { fill: var(--background) } .met { fill: var(--met) } .missed { fill: var(--missed) }`;

export function drawChart(comparisons: readonly Comparison[]): string {
  const bottom = TOP + comparisons.length * ROW;
  const title = 'belay relative to the best peer: shorter is better';
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 40}" role="img">
<title>${title}</title>
<style>${STYLE}
</style>
<rect class="background" width="100%" height="100%" rx="6"/>
<text x="16" y="28" font-size="16" font-weight="600">${title}</text>
<text x="${x(1)}" y="${TOP - 10}" text-anchor="middle">the peer</text>
<line x1="${x(1)}" x2="${x(1)}" y1="${TOP - 4}" y2="${bottom}" stroke-dasharray="3 3" opacity=".5"/>
${comparisons.flatMap(drawRow).join('\n')}
<text x="16" y="${bottom + 24}">${LEGEND}</text>
</svg>
`;
}

const x = (ratio: number): number => Math.round(LEFT + PEER_WIDTH * Math.min(ratio, MAX_RATIO));

function drawRow(comparison: Comparison, index: number): string[] {
  const ratios = ratedEntries(comparison).map(({ ratio }) => Number(ratio));
  const target = Number(comparison.rival?.ratio);
  const [best, worst, middle] = [Math.min(...ratios), Math.max(...ratios), TOP + (index + 0.5) * ROW];
  const bar = (ratio: number, opacity: number): string =>
    `<rect class="${ratio <= target ? 'met' : 'missed'}" x="${LEFT}" y="${middle - BAR / 2}" ` +
    `width="${x(ratio) - LEFT}" height="${BAR}" opacity="${opacity}"/>`;
  const label = `<text x="${LEFT - 10}" y="${middle + 4}" text-anchor="end">${comparison.name}</text>`;
  if (ratios.length === 0) return [label];
  return [
    label,
    bar(worst, 0.4),
    bar(best, 1),
    `<line x1="${x(target)}" x2="${x(target)}" y1="${middle - 11}" y2="${middle + 11}" stroke-width="2"/>`,
    `<text x="${x(MAX_RATIO) + 10}" y="${middle + 4}">${formatRange(ratios, formatRatio)}</text>`,
  ];
}
