// Makes a new conversation that shares the history of another so far.
import { LivePage, newId } from '@belay/conversation';
import { refusals, type Summary } from '@belay/wire';
import * as Y from 'yjs';
import type { Engine } from '../engine.ts';
import { beating } from './beating.ts';
import type { Method } from './method.ts';

export const fork: Method<'fork'> = async (call, { conversation, worktree }) => {
  const { engine, stream } = call;
  const { options } = engine;
  // Half a turn has calls with no results, and would go on in both.
  const atRest = (): Summary => {
    const parent = options.store.named(conversation);
    if (engine.conversations.get(parent).transcript.status.turn) throw refusals.forkMidTurn();
    return parent;
  };
  const parent = atRest();
  const settings = options.settings(engine.conversations.get(parent).environment);
  let { workspace } = parent;
  if (worktree) {
    const checkpoints = await options.checkpoints?.();
    if (!checkpoints) throw refusals.unsupported();
    workspace = await beating(call, () => checkpoints.worktree(parent.workspace, settings));
  }
  stream.send({ type: 'forked', conversation: branch(engine, atRest(), workspace), workspace });
};

function branch({ options: { store, clock } }: Engine, parent: Summary, workspace: string): string {
  const page = LivePage.load(store.ledger(parent).updates());
  const title = `Fork of ${parent.title.replace(/^Fork of /, '') || 'Untitled'}`;
  const moved = workspace === parent.workspace ? '' : ` It goes on in the git worktree ${workspace}.`;
  const sentence = `This is a fork of ${parent.id.slice(0, 8)}, which stays as it was.${moved}`;
  page.set({ queue: [], held: false, holds: undefined, title });
  page.append({ id: page.nextId, at: clock.now(), kind: 'notice', tone: 'info', sentence });
  const ledger = store.ledger({ id: newId(), workspace });
  ledger.transaction('synced', () => {
    store.create(ledger.id, workspace);
    store.lineage.inherit(ledger.id, parent);
    ledger.setTitle(title);
    ledger.addUpdate(Y.encodeStateAsUpdate(page.doc));
    const text = `The workspace is now ${workspace}, a copy of ${parent.workspace}. Leave the original alone.`;
    if (moved) ledger.remember({ kind: 'aside', text });
  });
  return ledger.id;
}
