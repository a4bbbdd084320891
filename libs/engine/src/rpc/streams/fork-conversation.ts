// Creates a conversation that shares another's history so far, optionally in a new git worktree.
import type { WorktreeInfo } from '@belay/checkpoints';
import { LivePage, newId } from '@belay/conversation';
import { refusals, type Summary, subAgentRefusals } from '@belay/wire';
import {
  appendWorktreeNotices,
  describeWorktree,
  loadWorktrees,
  type WorktreeNeeds,
} from '../../conversation/create-in-worktree.ts';
import { detachPage, type ForkPoint, storeFork } from '../../conversation/store-fork.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';

const LEFT_BEHIND = 'The fork was made before this call finished, and goes on without it.';
const PARTLY_DONE = {
  status: 'stopped',
  text: 'This conversation was forked before the sub-agent reported. The changes that it had finished are in the workspace.',
} as const;

type Needs = WorktreeNeeds | 'conversations';

export const forkConversation: StreamHandler<'fork', Needs> = async (context, { conversation, worktree, branch }) => {
  const { store, conversations, caller, stream } = context;
  const parent = store.getByPrefix(conversation);
  if (parent.parent) throw subAgentRefusals.onlyForLooking(parent.parent);
  const id = newId();
  // The turn would go on changing the files that the fork works on.
  if (!worktree && conversations.get(parent).transcript.status.turn) throw refusals.forkMidTurn();
  const { workspace } = worktree
    ? await caller.withHeartbeat(() => forkIntoWorktree(context, id, parent, branch))
    : createFork(context, id, capture(context, parent.id));
  stream.send({ type: 'forked', conversation: id, workspace });
};

async function forkIntoWorktree(
  context: StreamContext<Needs>,
  id: string,
  parent: Summary,
  branch: string | undefined,
): Promise<Summary> {
  const { store, home, conversations } = context;
  const settings = context.settings(conversations.get(parent).environment);
  const worktrees = await loadWorktrees(context);
  let point: ForkPoint | undefined;
  const captureNow = (): boolean => {
    point = capture(context, parent.id);
    // An outside agent's changes are not recorded call by call, so its files are copied as they are.
    return !point.page.status.turn?.agent;
  };
  const scope = { workspace: parent.workspace, folder: home.conversation(id), settings: () => settings };
  const fork = { conversation: parent.id, capture: captureNow };
  const worktree = await worktrees.create({ ...scope, conversation: id, branch, fork });
  try {
    // The history of a removed conversation is being deleted.
    if (!point || !store.find(parent.id)) throw refusals.removed(parent.id);
    return createFork(context, id, point, worktree);
  } catch (error) {
    await worktrees.discard(id, settings);
    throw error;
  }
}

function capture({ store }: StreamContext<Needs>, id: string): ForkPoint {
  const parent = store.getByPrefix(id);
  return { parent, page: LivePage.load(store.conversation(parent).updates()), rows: store.lineage.findLastRows(id) };
}

function createFork(
  { store, clock }: StreamContext<Needs>,
  id: string,
  point: ForkPoint,
  worktree?: WorktreeInfo,
): Summary {
  const { parent, page } = point;
  const at = clock.now();
  const workspace = worktree?.workspace ?? parent.workspace;
  const title = `Fork of ${parent.title.replace(/^Fork of /, '') || 'Untitled'}`;
  const origin = `This is a fork of ${parent.id.slice(0, 8)}`;
  const sentence = page.status.turn
    ? `${origin} from its last finished step. Its turn goes on there, and this one waits for your message.`
    : `${origin}, which stays as it was.`;
  const delegating = page.status.calls.filter(({ started, subAgent }) => started && subAgent);
  closeTurn(page, at);
  detachPage(point, workspace, at);
  page.set({ title });
  if (worktree) page.set({ start: undefined });
  if (worktree) appendWorktreeNotices(page, at, `${sentence} It works in ${describeWorktree(worktree)}.`, worktree);
  else page.append({ id: page.nextId, at, kind: 'notice', tone: 'info', sentence });
  return storeFork(store, { id, workspace }, point, (fork) => {
    for (const call of delegating) fork.addHistory({ kind: 'result', call: call.id, result: PARTLY_DONE });
    const text = `The workspace is now ${workspace}, a copy of ${parent.workspace}. Leave the original alone.`;
    if (worktree) fork.addHistory({ kind: 'aside', text });
  });
}

/** Ends the parent's turn in the fork's transcript. To the model, a call with no result is one that did not run. */
function closeTurn(page: LivePage, at: number): void {
  const { turn, calls } = page.status;
  if (!turn) return;
  const reply = page.read(turn.step).entries.findLast((entry) => entry.kind === 'reply');
  if (reply) page.append({ id: page.nextId, at, kind: 'cut', reply: reply.continues ?? reply.id });
  for (const { entry } of calls) {
    const result = { status: 'stopped', summary: 'not in this fork', output: { text: LEFT_BEHIND } } as const;
    page.append({ id: page.nextId, at, kind: 'result', call: entry, ...result });
  }
  page.append({ id: page.nextId, at, kind: 'end', turn: turn.id, outcome: 'stopped' });
  page.set({ turn: undefined, calls: [] });
}
