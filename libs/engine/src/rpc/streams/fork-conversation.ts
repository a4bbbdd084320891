// Creates a conversation that shares another's history so far, optionally in a new git worktree.
import { LivePage, newId } from '@belay/conversation';
import { refusals, type Summary } from '@belay/wire';
import * as Y from 'yjs';
import type { StreamContext, StreamHandler } from '../handler.ts';

type Needs = 'store' | 'clock' | 'conversations' | 'settings' | 'checkpoints';

export const forkConversation: StreamHandler<'fork', Needs> = async (context, { conversation, worktree }) => {
  const { store, conversations, caller, stream } = context;
  // An unfinished turn has calls without results, and would continue in both conversations.
  const getIdleParent = (): Summary => {
    const parent = store.getByPrefix(conversation);
    if (conversations.get(parent).transcript.status.turn) throw refusals.forkMidTurn();
    return parent;
  };
  const parent = getIdleParent();
  const settings = context.settings(conversations.get(parent).environment);
  let { workspace } = parent;
  if (worktree) {
    const checkpoints = await context.checkpoints?.();
    if (!checkpoints) throw refusals.unsupported();
    workspace = await caller.withHeartbeat(() => checkpoints.worktree(parent.workspace, settings));
  }
  stream.send({ type: 'forked', conversation: createFork(context, getIdleParent(), workspace), workspace });
};

function createFork({ store, clock }: StreamContext<Needs>, parent: Summary, workspace: string): string {
  const page = LivePage.load(store.conversation(parent).updates());
  const title = `Fork of ${parent.title.replace(/^Fork of /, '') || 'Untitled'}`;
  const moved = workspace === parent.workspace ? '' : ` It goes on in the git worktree ${workspace}.`;
  const sentence = `This is a fork of ${parent.id.slice(0, 8)}, which stays as it was.${moved}`;
  page.set({ queue: [], held: false, holds: undefined, questions: [], jobs: undefined, title });
  page.append({ id: page.nextId, at: clock.now(), kind: 'notice', tone: 'info', sentence });
  const fork = store.conversation({ id: newId(), workspace });
  fork.transaction('synced', () => {
    store.create(fork.id, workspace);
    store.lineage.inherit(fork.id, parent);
    fork.setTitle(title);
    fork.addUpdate(Y.encodeStateAsUpdate(page.doc));
    const text = `The workspace is now ${workspace}, a copy of ${parent.workspace}. Leave the original alone.`;
    if (moved) fork.addHistory({ kind: 'aside', text });
  });
  return fork.id;
}
