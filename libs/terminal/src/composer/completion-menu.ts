// Draws the completion menu under the composer.
import { type CompletionMenu, sanitizeLine } from '@belay/client';
import { dim, type Row, spaces, span } from '../rows/row.ts';
import { cellWidth } from '../rows/width.ts';

const MAX_ROWS = 8;

export function drawMenu({ items, index: highlighted }: CompletionMenu, width: number): Row[] {
  const first = Math.max(0, highlighted - MAX_ROWS + 1);
  const shown = items.slice(first, first + MAX_ROWS);
  const column = Math.max(0, ...shown.map(({ label }) => cellWidth(sanitizeLine(label))));
  const rows = shown.map((item, index): Row => {
    // A label that is too long is usually a path, whose end says the most.
    const whole = sanitizeLine(item.label);
    const label = whole.length > width - 2 ? `…${whole.slice(3 - width).toWellFormed()}` : whole;
    const name = first + index === highlighted ? span(`▸ ${label}`, 'bold', 'cyan') : span(`  ${label}`);
    return item.description ? [name, spaces(column - cellWidth(label) + 2), dim(item.description)] : [name];
  });
  const below = items.length - first - shown.length;
  return below > 0 ? [...rows, [dim(`  ↓ ${below} more`)]] : rows;
}
