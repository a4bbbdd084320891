import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { TICK_MS } from '../files/timestamps.ts';
import { contents, createWorkspace } from '../test-workspace.ts';

test.for(['/undo', '/restore 1'])("W2: %s reverts an agent's early writes, and not the user's", async (command) => {
  const place = createWorkspace();
  const unloaded = new AbortController().signal;
  place.write({ '.gitignore': 'local\n', local: '1', edited: '1', named: '1', mine: '1', 'old/gone': '1' });
  place.commit();
  await place.turn({}, { unloaded });
  place.write({ mine: 'the user', 'notes/new': 'the user' });
  const before = contents(place.workspace);
  place.write({ named: 'agent' });
  // File times come from a coarser clock.
  await sleep(2 * TICK_MS);
  const since = Date.now() - TICK_MS;
  place.write({ local: 'agent', edited: 'agent', 'old/gone': null, 'out/report': 'agent' });

  const { turn } = place.next({ unloaded });
  await place.subject.beforeChange(turn, () => ({ since, paths: [place.at('named')] }));
  await place.subject.afterTurn(turn);
  await place.command(command.replace('1', String(place.subject.list(turn.conversation)[0]?.number)));
  expect(contents(place.workspace)).toEqual(before);
});

test("W2: /undo keeps the user's edit to a file that the agent also edited early", async () => {
  const place = createWorkspace();
  const unloaded = new AbortController().signal;
  place.write({ both: 'one\ntwo\n', pending: 'one\ntwo\n' });
  place.commit();
  await place.turn({}, { unloaded });
  place.write({ both: 'one\nthé user\n', pending: 'one\nthé user\n' });
  const before = contents(place.workspace);
  place.write({ both: 'agent\nthé user\n' });

  const edits = ['both', 'pending'].map((name) => ({
    path: place.at(name),
    since: 0,
    oldText: 'one',
    newText: 'agent',
  }));
  const { turn } = place.next({ unloaded });
  await place.subject.beforeChange(turn, () => ({ since: Number.POSITIVE_INFINITY, paths: [], edits }));
  await place.subject.afterTurn(turn);
  await place.command('/undo');
  expect(contents(place.workspace)).toEqual(before);
});

test.for([
  { command: '/undo', files: { seen: 'agent' } },
  { command: '/undo', files: {} },
  { command: '/restore 1', files: { seen: 'agent' } },
])('W2: $command names the early changes that came before any report of a command', async ({ command, files }) => {
  const place = createWorkspace();
  const unloaded = new AbortController().signal;
  place.write({ edited: '1', gone: '1' });
  place.commit();
  await place.turn({}, { unloaded });
  const goOn = async (hasRunCommand: boolean, later = {}) => {
    const { turn } = place.next({ unloaded });
    await place.subject.beforeChange(turn, () => ({ since: Number.POSITIVE_INFINITY, paths: [] }));
    turn.reported = { hasRunCommand, paths: new Set(), edits: new Map() };
    place.write(later);
    await place.subject.afterTurn(turn);
    return place.subject.list(turn.conversation);
  };
  // An agent that has only talked cannot have done this.
  place.write({ mine: 'the user' });
  expect(await goOn(false)).toEqual([]);

  place.write({ edited: 'either', gone: null, 'out/report': 'either' });
  const before = contents(place.workspace);
  const [checkpoint] = await goOn(true, files);
  const { title, said } = await place.command(command.replace('1', String(checkpoint?.number)));
  expect(title + said).toContain("may be yours or the agent's, so they stay: edited, gone and out/report.");
  expect(contents(place.workspace)).toEqual(before);
});
