// A window's stream: it follows a conversation from the start, and can write to the controls once it has joined.
import { type Opening, Refusal, refusals, type Summary, type WindowMessage, windowMessages } from '@belay/wire';
import { hexToBytes } from '@noble/hashes/utils.js';
import type { Conversation } from '../conversation/conversation.ts';
import type { Call, Method } from './method.ts';
import { pairingOf } from './pairing.ts';
import { workspaceOf } from './workspace.ts';

const MAX_WINDOWS = 1_000;
const DISTANCE = { local: 0, ssh: 1, relay: 2 };

export const open: Method<'open'> = async (call, opening) => {
  const { engine, visitor, stream } = call;
  let summary = find(call, opening);
  if (!summary) {
    await visitor.confirmed;
    // Another window may have made one while this one waited.
    summary = find(call, opening) ?? engine.options.store.create(opening.conversation, workspaceOf(call, opening.dir));
  }
  if (engine.farewell) throw refusals.restarting();
  const conversation = engine.conversations.get(summary);
  stream.send({ type: 'opened', conversation: summary.id, workspace: summary.workspace });
  const follower = conversation.follow(stream, opening.vector ? hexToBytes(opening.vector) : undefined);
  const sender = { device: visitor.peer.device, pairing: pairingOf(call) };
  let window: string | undefined;
  let how: 'closed' | 'cut off' = 'closed';
  try {
    for await (const message of stream.read(windowMessages)) {
      if (engine.farewell) continue;
      if (message.type === 'join' && !window) window = join(call, conversation, message);
      else if (message.type === 'join' || !window) throw refusals.garbled('a join out of place');
      else if (message.type === 'probe') conversation.attendance.probe(window);
      else if (message.type === 'attention') engine.notifier[message.present ? 'present' : 'away'](window, summary.id);
      else if (message.type === 'draft') conversation.receiveDraft(follower, message.id, message.data);
      else conversation.receiveControls(follower, window, sender, message.generation, message.data);
    }
  } catch (error) {
    if (!(error instanceof Refusal && error.final)) how = 'cut off';
    throw error;
  } finally {
    if (window) conversation.attendance.exit(window, stream, how);
    if (window && how === 'closed') engine.notifier.away(window);
    conversation.unfollow(follower);
  }
};

function find(call: Call, { mode, conversation, dir }: Opening): Summary | undefined {
  const { store } = call.engine.options;
  if (mode === 'existing') return store.named(conversation);
  return (mode === 'latest' ? store.latest(workspaceOf(call, dir)) : undefined) ?? store.find(conversation);
}

function join(
  { engine, visitor, stream }: Call,
  conversation: Conversation,
  { window, first, environment }: Extract<WindowMessage, { type: 'join' }>,
): string {
  const { attendance } = conversation;
  if (!attendance.has(window) && engine.conversations.windows >= MAX_WINDOWS) {
    throw refusals.tooManyWindows(MAX_WINDOWS);
  }
  // The newest opener's environment wins, but it is not pulled from under the work of one who is nearer.
  const { via } = visitor.peer;
  const users = [
    ...attendance.visitors().map(({ peer }) => peer.via),
    ...(conversation.working ? [attendance.opener] : []),
  ];
  const wins = via === 'local' ? first : users.every((user) => DISTANCE[user] >= DISTANCE[via]);
  const offered = via === 'local' ? environment : visitor.origin.environment;
  if (offered && (wins || !conversation.environment)) {
    conversation.environment = offered;
    attendance.opener = via;
  }
  conversation.turns.choices.show();
  attendance.enter(window, visitor, stream);
  return window;
}
