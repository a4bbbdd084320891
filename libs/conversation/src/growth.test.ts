// The short spelling of a streamed reply's updates.
import { expect, test } from 'vitest';
import * as Y from 'yjs';
import { lengthen, shorten } from './growth.ts';
import { capture } from './updates.ts';

test('streamed text has a short spelling that gives back the same update, and no other change has', () => {
  const doc = new Y.Doc();
  const text = doc.getText('reply');
  const grow = (more) => text.insert(text.length, more);
  expect(shorten(capture(doc, () => grow('first')))).toBeUndefined();
  for (const more of ['a', 'é🙂', 'long '.repeat(5_000), 'z']) {
    const update = capture(doc, () => grow(more));
    expect(update.length - shorten(update).length).toBeGreaterThan(5);
    expect(lengthen(shorten(update))).toEqual(update);
  }
  const others = [
    () => [grow('more'), text.delete(0, 1)],
    () => text.insert(2, 'inside'),
    () => grow('after another change'),
    () => doc.getMap('status').set('turn', 1),
  ];
  for (const change of others) expect(shorten(capture(doc, change))).toBeUndefined();
});
