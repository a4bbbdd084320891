// Makes a staged copy a conversation of this engine. Call it in the transaction that marks the move as started.
import { MOVED } from '@belay/agent/unfinished';
import { LivePage, newId, type Status } from '@belay/conversation';
import type { Environment } from '@belay/home';
import { describeCheckout } from '@belay/workspace';
import * as Y from 'yjs';
import { Transcript } from '../conversation/transcript.ts';
import type { ConversationStore } from '../store/conversation-store.ts';
import { formatRecap } from '../turn/recap.ts';
import { type ArrivalPlace, toArrivalStatus, toSubAgentStatus } from './arrival-status.ts';
import { assertReplaceable, type MoveContext } from './context.ts';
import { findAttachmentFolder, placeAttachments } from './place-attachments.ts';
import { type ArrivedRecord, type Member, readRecords } from './read-parts.ts';
import { describeRunner, findRunner, isCancelledByMove, isSameRunner } from './runner.ts';
import type { StagedCopy } from './staged-copies.ts';
import { addHistory, type StoredPast } from './store-past.ts';

export function storeArrival(
  context: MoveContext,
  id: string,
  copy: StagedCopy,
  past: StoredPast,
  settings: Environment,
): void {
  const { store, agent, clock } = context;
  const { workspace, runner } = copy;
  const members: Member[] = [];
  const place = { runner, settings, usualModel: agent.model(settings), mapFiles: past.mapFiles };
  assertReplaceable(context, id);
  for (const earlier of [...store.movedRows.listChildren(id), id]) store.lineage.retire(earlier, newId(), clock.now());
  store.grants.forgetConversation(id);
  for (const record of readRecords(store.moves, id, past.rest)) {
    const { member } = record;
    if (record.kind === 'member') {
      assertReplaceable(context, member.id, id);
      store.lineage.retire(member.id, newId(), clock.now());
      store.movedRows.addConversation({ ...member, workspace, parent: member.id === id ? undefined : id });
      const ancestor = past.ancestors.get(member.id);
      if (ancestor) store.lineage.adopt(member.id, ancestor);
      members.push(member);
    } else storeRecord(context, store.conversation({ id: member.id, workspace }), record, place);
  }
  const [root, ...children] = members;
  if (!root) return;
  placeAttachments(context, root, copy);
  const keepsModel = isSameRunner(findRunner(root.status), runner);
  for (const child of children)
    openTranscript(context, child, toSubAgentStatus(child.status, id, keepsModel, place), root, copy);
  const arrived = { from: copy.from, at: clock.now() };
  openTranscript(context, root, { ...toArrivalStatus(root.status, id, place), arrived }, root, copy);
}

function storeRecord(
  { store, clock }: MoveContext,
  conversation: ConversationStore,
  record: ArrivedRecord,
  { mapFiles }: ArrivalPlace,
): void {
  const { id } = conversation;
  switch (record.kind) {
    case 'history':
      addHistory(conversation, record.items, mapFiles);
      break;
    case 'requests':
      for (const row of record.rows) store.movedRows.addRequest(id, row);
      break;
    case 'spans':
      for (const [writer, start, stop] of record.rows) conversation.markSent([writer, start, stop - start]);
      break;
    case 'comments':
      for (const comment of record.comments) store.comments.merge(id, comment);
      break;
    case 'draft':
      conversation.saveDraft({ id: record.draft.id, at: clock.now(), data: record.draft.encode() }, record.draft.empty);
      break;
  }
}

/** The live page gets a new Yjs document, so that no replica of an earlier copy is mistaken for it (C3). */
function openTranscript(
  context: MoveContext,
  member: Member,
  status: Partial<Status>,
  root: Member,
  copy: StagedCopy,
): void {
  const { store, clock } = context;
  const conversation = store.conversation(store.getByPrefix(member.id));
  const page = LivePage.reopen(member.page, { calls: [], questions: [], queue: [], held: false, ...status });
  conversation.addUpdate(Y.encodeStateAsUpdate(page.doc));
  conversation.updateSummary('idle', () => ({ doing: member.doing, checkout: describeCheckout(copy.workspace) }));
  if (member !== root && !status.turn) return;
  const transcript = new Transcript(conversation, clock, () => {});
  transcript.commit(() => {
    cancelCalls(transcript, conversation);
    const text = describeForAgent(context, root, copy);
    if (member === root) announce(transcript, root, copy, text);
    if (status.session && !status.agent) {
      conversation.addHistory({ kind: 'aside', text: formatRecap(transcript) });
      transcript.set({ session: undefined });
    }
    conversation.addHistory({ kind: 'aside', text, keptCalls: transcript.status.calls.map((call) => call.id) });
  });
}

/** A sub-agent that has begun goes on, as it would after a crash (A4). */
function cancelCalls(transcript: Transcript, conversation: ConversationStore): void {
  const { calls } = transcript.status;
  const kept = calls.filter(({ started, subAgent }) => started && subAgent);
  const { status, summary, text } = MOVED;
  for (const { entry, id } of calls.filter((call) => !kept.includes(call))) {
    transcript.append({ kind: 'result', call: entry, status, summary, output: { text } });
    conversation.addHistory({ kind: 'result', call: id, result: MOVED });
  }
  transcript.set({ calls: kept });
}

function announce(
  transcript: Transcript,
  { status }: Member,
  { from, workspace, runner, warnings }: StagedCopy,
  recap: string,
): void {
  const { chosenMode } = transcript.status;
  const sentences = [
    `The conversation has moved here from ${from}, and works in ${workspace}.`,
    !isSameRunner(findRunner(status), runner) && `It goes on with ${describeRunner(runner)}.`,
    !runner.agent && status.chosenMode && status.chosenMode !== chosenMode && `Its mode is now ${chosenMode}.`,
  ];
  transcript.append({ kind: 'notice', tone: 'info', sentence: sentences.filter(Boolean).join(' '), recap });
  for (const sentence of warnings) transcript.append({ kind: 'notice', tone: 'warning', sentence });
  for (const { body } of status.queue.filter(({ task }) => isCancelledByMove(task)))
    transcript.append({ kind: 'notice', tone: 'warning', sentence: `The move cancelled the queued ${body.text}` });
}

function describeForAgent(context: MoveContext, root: Member, { from, workspace }: StagedCopy): string {
  return [
    `This conversation has moved from the machine ${from} to ${context.machine}, so its paths have changed.`,
    `The workspace was ${root.workspace}, and is now ${workspace}, with the same commits and uncommitted changes.`,
    root.attachments.length > 0 && `Attached files are now in ${findAttachmentFolder(context, root.id)}.`,
    'Jobs, ignored files (such as installed dependencies and .env) and everything outside the workspace stayed behind.',
    'A call that has no result did not run: make it again with the new paths if it is still needed.',
  ]
    .filter(Boolean)
    .join(' ');
}
