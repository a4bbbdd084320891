// Handles a window's stream. The window is sent the conversation at once, and can write to it after it has joined.
import { type Opening, Refusal, refusals, type Summary, type WindowMessage, windowMessages } from '@belay/wire';
import { hexToBytes } from '@noble/hashes/utils.js';
import type { Conversation } from '../../conversation/conversation.ts';
import { createInWorktree, type WorktreeNeeds } from '../../conversation/create-in-worktree.ts';
import type { StreamContext, StreamHandler } from '../handler.ts';

const MAX_WINDOWS = 1_000;

export type OpenNeeds = 'conversations' | 'notifier' | 'lifecycle' | 'guests' | WorktreeNeeds;

export const openConversation: StreamHandler<'open', OpenNeeds> = async (context, request) => {
  const { conversations, notifier, lifecycle, caller, stream, dispatchControls } = context;
  let summary = findConversation(context, request);
  if (!summary) await caller.confirmed;
  if (caller.role.isRelayed) conversations.assertRoomFor(summary);
  if (!summary) {
    // Another window may have created the conversation during the wait.
    summary = findConversation(context, request) ?? (await createConversation(context, request));
    // And many may have opened others.
    if (caller.role.isRelayed) conversations.assertRoomFor(summary);
  }
  if (lifecycle.isExiting) throw refusals.restarting();
  const conversation = conversations.get(summary);
  const { windows } = conversation;
  stream.send({
    type: 'opened',
    conversation: summary.id,
    workspace: summary.workspace,
    inWorktree: request.worktree && true,
    hasArrived: conversation.transcript.status.arrived && !conversation.transcript.status.moved,
  });
  stream.expectInteractive();
  const sync = windows.add(stream, request.vector ? hexToBytes(request.vector) : undefined, caller.role);
  if (request.vector) conversation.turns.sendBufferedText();
  const stopFollowingShares = context.guests.follow(summary.parent ?? summary.id, stream);
  const pairing = caller.findPairing();
  let window: string | undefined;
  let how: 'closed' | 'disconnected' = 'closed';
  try {
    for await (const message of stream.read(windowMessages)) {
      if (lifecycle.isExiting) continue;
      if (message.type === 'join' && !window) window = join(context, conversation, message);
      else if (message.type === 'join' || !window) throw refusals.garbled('a join out of place');
      else if (message.type === 'probe') windows.presence.probe(window);
      else if (message.type === 'attention' && message.present) notifier.markActive(window, summary.id);
      else if (message.type === 'attention') notifier.markAway(window);
      else if (message.type === 'seen') conversation.turns.markSeen(message.turn);
      else if (message.type === 'draft') windows.receiveDraft(sync, message.id, message.data);
      else {
        const requests = windows.receiveControls(sync, window, message.generation, message.data);
        for (const ack of dispatchControls(conversation, requests, pairing)) stream.send(ack);
      }
    }
  } catch (error) {
    if (!(error instanceof Refusal && error.final)) how = 'disconnected';
    throw error;
  } finally {
    if (window) windows.presence.leave(window, stream, how);
    if (window && how === 'closed') notifier.markAway(window);
    windows.remove(sync);
    stopFollowingShares();
  }
};

function findConversation({ store, caller }: StreamContext<'store'>, request: Opening): Summary | undefined {
  const { mode, conversation, dir } = request;
  if (mode === 'existing') return store.getByPrefix(conversation);
  return (
    (mode === 'latest' && !request.worktree ? store.latest(caller.resolveWorkspace(dir)) : undefined) ??
    store.find(conversation)
  );
}

function createConversation(context: StreamContext<WorktreeNeeds>, request: Opening): Summary | Promise<Summary> {
  const { store, caller } = context;
  const { conversation, worktree } = request;
  const from = caller.resolveWorkspace(request.dir);
  if (!worktree) return store.create(conversation, from);
  const task = { conversation, from, branch: worktree.branch, environment: caller.origin.environment };
  return caller.withHeartbeat(() => createInWorktree(context, task));
}

/** Returns the window's id. */
function join(
  { conversations, caller, stream }: StreamContext<'conversations'>,
  conversation: Conversation,
  message: Extract<WindowMessage, { type: 'join' }>,
): string {
  const { presence } = conversation.windows;
  const { window, first } = message;
  if (!presence.has(window) && conversations.windowCount >= MAX_WINDOWS) throw refusals.tooManyWindows(MAX_WINDOWS);
  const { environment } = caller.role.suppliesEnvironment ? message : caller.origin;
  if (environment) conversation.offerEnvironment(environment, caller.role, first);
  conversation.selection.refresh();
  if (first) conversation.agentCheck.request();
  conversation.modelSearch.request();
  presence.join(window, caller, stream);
  return window;
}
