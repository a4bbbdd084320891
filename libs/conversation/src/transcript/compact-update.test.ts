// Tests the compact encoding of a streamed reply's updates.
import { expect, test } from 'vitest';
import * as Y from 'yjs';
import { capture } from '../yjs-updates.ts';
import { compactUpdate, expandUpdate } from './compact-update.ts';

test('streamed text has a compact encoding that gives back the same update, and no other change has', () => {
  const doc = new Y.Doc();
  const text = doc.getText('reply');
  const grow = (more) => text.insert(text.length, more);
  expect(compactUpdate(capture(doc, () => grow('first')))).toBeUndefined();
  for (const more of ['a', 'é🙂', 'long '.repeat(5_000), 'z']) {
    const update = capture(doc, () => grow(more));
    expect(update.length - compactUpdate(update).length).toBeGreaterThan(5);
    expect(expandUpdate(compactUpdate(update))).toEqual(update);
  }
  const others = [
    () => [grow('more'), text.delete(0, 1)],
    () => text.insert(2, 'inside'),
    () => grow('after another change'),
    () => doc.getMap('status').set('turn', 1),
  ];
  for (const change of others) expect(compactUpdate(capture(doc, change))).toBeUndefined();
});
