// Tests pages, drafts, keyboard claims and the controls.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import * as Y from 'yjs';
import { Controls, capture, covers, Draft, hashOf, holderOf, LivePage, readPage } from './index.ts';

const anyText = fc.string({
  unit: fc.constantFrom('a', ' ', '\n', '狐', '🦊', '🦉', '\ud83e', '\ufeff', '\0'),
  maxLength: 12,
});
const replicaOf = (page) => LivePage.load([Y.encodeStateAsUpdate(page.doc)]);

test('C2: a window that watched a page fill seals it to the same bytes as the engine', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(anyText, anyText)), async (texts) => {
      const page = LivePage.begin();
      const watcher = replicaOf(page);
      const write = (change) => watcher.receive(LivePage.encodeUpdate(capture(page.doc, change)));
      for (const [first, second] of texts) {
        const id = page.nextId;
        write(() => page.append({ id, at: 1.1, kind: 'reply', text: first, thought: undefined }));
        write(() => page.appendText(id, `${second}.`));
        write(() => page.append({ id: id + 1, at: 2, kind: 'notice', tone: 'info', sentence: second }));
      }
      expect(hashOf(watcher.seal())).toBe(hashOf(page.seal()));
      expect(readPage(page.seal())).toEqual(watcher.read());
    }),
    { seed: 1 },
  );
});

test('C2: each page names the one before, and starts with what is still open', () => {
  const first = LivePage.begin();
  first.append({ id: 0, at: 0, kind: 'notice', tone: 'info', sentence: 'One.' });
  first.set({ turn: { id: 0, at: 0, step: 1, crashes: 0 }, held: true });
  const hash = hashOf(first.seal());
  const second = replicaOf(LivePage.begin({ page: first, hash }));
  expect(second.read()).toEqual({ number: 1, first: 1, previous: hash, entries: [] });
  expect(second.status).toMatchObject({ turn: { id: 0 }, held: true });
});

test('C3: a replica that saw text which a power loss took is not covered by the reloaded page', () => {
  const page = LivePage.begin();
  page.append({ id: 0, at: 0, kind: 'reply', text: 'stored' });
  const reloaded = replicaOf(page);
  expect(covers(reloaded.doc, Y.encodeStateVector(page.doc))).toBe(true);
  page.appendText(0, ' and lost');
  reloaded.appendText(0, ' and something much longer');
  expect(covers(reloaded.doc, Y.encodeStateVector(page.doc))).toBe(false);
});

test('E5: an entry of a kind from a newer engine is skipped, and still counts in the hash', () => {
  const page = LivePage.begin();
  page.append({ id: 0, at: 0, kind: 'hologram' });
  expect(replicaOf(page).read().entries).toEqual([]);
  expect(replicaOf(page).seal()).toEqual(page.seal());
});

test('an update that follows a missing one is an error, not a silent stall', () => {
  const page = LivePage.begin();
  const watcher = replicaOf(page);
  page.append({ id: 0, at: 0, kind: 'reply', text: 'missed' });
  const later = capture(page.doc, () => page.appendText(0, '!'));
  expect(() => watcher.receive(LivePage.encodeUpdate(later))).toThrow('missing');
});

test('C7: a draft reads the same on every replica, whatever is typed', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(anyText, { minLength: 1 }), async (states) => {
      const [draft, copy] = [new Draft('a'), new Draft('a')];
      for (const text of states) {
        draft.setText(text);
        copy.merge(draft.encode());
        expect([draft.text, copy.text]).toEqual([text.toWellFormed(), text.toWellFormed()]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('C7: sending removes only the text that was sent, and offline edits merge', () => {
  const [laptop, phone] = [new Draft('a'), new Draft('a')];
  laptop.setText('fix the bug');
  phone.merge(laptop.encode());
  laptop.setText('fix the bug, then lint');
  expect(phone.clear()).toEqual([[laptop.doc.clientID, 0, 11]]);
  laptop.merge(phone.encode());
  expect(laptop.text).toBe(', then lint');
});

test('C6: the highest claim holds the keyboard, the window id breaks a tie, and no claim holds nothing', () => {
  const holder = (...claims) => holderOf(claims.map(([window, claim]) => ({ window, claim })))?.window;
  expect([holder(['a', 2], ['b', 1]), holder(['b', 2], ['a', 2]), holder(['a', 0])]).toEqual(['a', 'b', undefined]);
});

test('C4: the engine takes requests out of the controls before any other window sees them', () => {
  const [engine, window] = [Controls.begin(0, []), new Controls()];
  const request = { id: 'a', kind: 'message', text: 'a secret' };
  const { requests, merged } = engine.applyWindowUpdate(
    'w',
    capture(window.doc, () => window.request([request])),
  );
  expect(requests).toEqual([request]);
  expect(Buffer.from(merged).includes('a secret')).toBe(false);
});

test.each([
  ["another window's claim", (controls: Controls) => controls.setClaim('other', { claim: 9, draft: 'd' })],
  ['who is present', (controls: Controls) => controls.addWindow('ghost', { id: 'x', name: 'x' })],
  ['a malformed claim', (controls: Controls) => controls.setClaim('w', { claim: -1 })],
  ['anything else', (controls: Controls) => controls.doc.getText('junk').insert(0, 'junk')],
])('C4: a window cannot write %s', (_, change) => {
  const window = new Controls();
  const update = capture(window.doc, () => change(window));
  expect(() => Controls.begin(0, []).applyWindowUpdate('w', update)).toThrow('not its own');
});
