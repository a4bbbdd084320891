// Every request that the engine accepts, with who may send it and its handler. Each row's key is the name of its
// schema, in wire's `requests` or conversation's `requestSchema`. A schema without a complete row does not compile.

import type { ControlRequest, Status } from '@belay/conversation';
import { guestRefusals, type Peer, type Refusal, type Request, refusals } from '@belay/wire';
import type { Conversation } from '../conversation/conversation.ts';
import { setTitle } from '../conversation/title.ts';
import { answerQuestion, checkAnswer } from './controls/answer-question.ts';
import { findDenied, sendMessage } from './controls/send-message.ts';
import { interruptTurn, stopTurn } from './controls/stop-turn.ts';
import type { ControlHandler, Services, StreamHandler } from './handler.ts';
import { pair, recheckDevices, sendStatus, serve, stopEngine, stopServing } from './streams/administer-engine.ts';
import { completePaths } from './streams/complete-paths.ts';
import { collectNotes, receiveNote, watchUnread } from './streams/exchange-notes.ts';
import { forkConversation } from './streams/fork-conversation.ts';
import { forwardPort } from './streams/forward-port.ts';
import { hello } from './streams/hello.ts';
import { importSession, listAgentSessions } from './streams/import-session.ts';
import { completeArgument, describeServers } from './streams/inspect-mcp.ts';
import { describeContext, listCustomCommands } from './streams/inspect-setup.ts';
import { listCheckpoints } from './streams/list-checkpoints.ts';
import { listConversations, watchConversations } from './streams/list-conversations.ts';
import { listGrants, revokeGrant } from './streams/manage-grants.ts';
import { endShares, startShare } from './streams/manage-shares.ts';
import { inspectWorktree, startInWorktree } from './streams/manage-worktrees.ts';
import { listRemovalsAndExpire, moveConversation } from './streams/move-conversation.ts';
import { offerChanges } from './streams/offer-changes.ts';
import { openConversation } from './streams/open-conversation.ts';
import { readChanges } from './streams/read-changes.ts';
import { downloadFile, findPath, readFolder, statPaths } from './streams/read-files.ts';
import { readJob } from './streams/read-job.ts';
import { exportTranscript, readBlob, readLastTurn } from './streams/read-transcript.ts';
import { removeConversation } from './streams/remove-conversation.ts';
import { listReviewedFiles, readReviewedFile } from './streams/review-changes.ts';
import { listRewindPoints, rewindConversation } from './streams/rewind-conversation.ts';
import { runCommand } from './streams/run-command.ts';
import { searchConversations } from './streams/search-conversations.ts';
import { findPageHash, searchTranscript } from './streams/search-transcript.ts';
import { findSharedPageHash, greetGuest, readSharedBlob } from './streams/serve-guest.ts';
import { subscribeToPush } from './streams/subscribe-to-push.ts';
import { syncComments } from './streams/sync-comments.ts';
import { uploadAttachment } from './streams/upload-attachment.ts';

/** A guest cannot be listed here. Only a row's `guest` opens a request to guests. */
type Sender = Exclude<Peer['via'], 'guest'>;
type Senders = readonly [Sender, ...Sender[]];

/** What a request reserves of its device's memory while it runs, besides its buffers (E6). */
const RESERVED_BYTES = {
  /** It waits for changes, or reserves what it needs as it goes. */
  small: 16 * 1024,
  usual: 512 * 1024,
  /** It starts a process, or reads a whole conversation. */
  large: 8 * 1024 * 1024,
} as const;

interface StreamRow<Type extends Request['type']> {
  readonly size?: keyof typeof RESERVED_BYTES;
  readonly senders: Senders;
  readonly handle: StreamHandler<Type, keyof Services>;
  /** Opens the request, with a handler of its own, to a guest of the conversation that it names in full. */
  readonly guest?: {
    conversation(request: Request<Type>): string | undefined;
    readonly handle: StreamHandler<Type, keyof Services>;
  };
}

export interface ControlRow<Kind extends ControlRequest['kind']> {
  readonly senders: Senders;
  readonly handle: ControlHandler<Kind>;
  /** Without this, the request is refused in a sub-agent's conversation. */
  readonly suitsSubAgent?: (request: ControlRequest<Kind>, status: Status) => boolean;
  /** Runs before the transaction, so that a refusal here does not have to roll back the live page. */
  readonly check?: (
    conversation: Conversation,
    request: ControlRequest<Kind>,
    caller: { readonly machine: string },
  ) => void;
  readonly onStoreFailure?: (conversation: Conversation, request: ControlRequest<Kind>, error: Refusal) => void;
}

interface RequestTable {
  /** Requests that open a stream. */
  readonly streams: { readonly [Type in Request['type']]: StreamRow<Type> };
  /** Requests that a window writes in the controls of a conversation. */
  readonly controls: { readonly [Kind in ControlRequest['kind']]: ControlRow<Kind> };
}

/** The engine's owner on any of their devices. The kinds are listed, so that a new kind of peer starts with nothing. */
const OWNER: Senders = ['local', 'ssh', 'relay'];
const LOCAL: Senders = ['local'];

export const REQUESTS: RequestTable = {
  streams: {
    hello: {
      senders: OWNER,
      size: 'small',
      handle: hello,
      guest: { conversation: ({ open }) => open?.conversation, handle: greetGuest },
    },
    open: { senders: OWNER, size: 'small', handle: openConversation },
    list: { senders: OWNER, handle: listConversations },
    watch: { senders: OWNER, size: 'small', handle: watchConversations },
    blob: {
      senders: OWNER,
      size: 'small',
      handle: readBlob,
      guest: { conversation: ({ conversation }) => conversation, handle: readSharedBlob },
    },
    export: { senders: OWNER, handle: exportTranscript },
    'last-turn': { senders: OWNER, handle: readLastTurn },
    search: { senders: OWNER, handle: searchTranscript },
    'search-all': { senders: OWNER, size: 'large', handle: searchConversations },
    'page-hash': {
      senders: OWNER,
      size: 'small',
      handle: findPageHash,
      guest: { conversation: ({ conversation }) => conversation, handle: findSharedPageHash },
    },
    checkpoints: { senders: OWNER, handle: listCheckpoints },
    'agent-sessions': { senders: OWNER, size: 'large', handle: listAgentSessions },
    'import-session': { senders: OWNER, size: 'large', handle: importSession },
    fork: { senders: OWNER, size: 'large', handle: forkConversation },
    'rewind-points': { senders: OWNER, handle: listRewindPoints },
    rewind: { senders: OWNER, size: 'large', handle: rewindConversation },
    'new-worktree': { senders: OWNER, size: 'large', handle: startInWorktree },
    worktree: { senders: OWNER, size: 'large', handle: inspectWorktree },
    diff: { senders: OWNER, size: 'large', handle: readChanges },
    'offer-changes': { senders: OWNER, size: 'large', handle: offerChanges },
    review: { senders: OWNER, size: 'large', handle: listReviewedFiles },
    'review-file': { senders: OWNER, handle: readReviewedFile },
    comments: { senders: OWNER, size: 'small', handle: syncComments },
    remove: { senders: OWNER, handle: removeConversation },
    removals: { senders: OWNER, handle: listRemovalsAndExpire },
    'move-check': { senders: OWNER, size: 'large', handle: moveConversation },
    'move-plan': { senders: OWNER, size: 'large', handle: moveConversation },
    'move-out': { senders: OWNER, size: 'large', handle: moveConversation },
    'move-in': { senders: OWNER, size: 'large', handle: moveConversation },
    'move-start': { senders: OWNER, size: 'large', handle: moveConversation },
    'move-settle': { senders: OWNER, handle: moveConversation },
    'move-discard': { senders: OWNER, handle: moveConversation },
    upload: { senders: OWNER, handle: uploadAttachment },
    paths: { senders: OWNER, handle: completePaths },
    stat: { senders: OWNER, handle: statPaths },
    find: { senders: OWNER, handle: findPath },
    folder: { senders: OWNER, handle: readFolder },
    download: { senders: OWNER, handle: downloadFile },
    note: { senders: OWNER, handle: receiveNote },
    collect: { senders: OWNER, size: 'small', handle: collectNotes },
    unread: { senders: OWNER, size: 'small', handle: watchUnread },
    push: { senders: OWNER, handle: subscribeToPush },
    share: { senders: OWNER, handle: startShare },
    unshare: { senders: OWNER, handle: endShares },
    grants: { senders: OWNER, handle: listGrants },
    revoke: { senders: OWNER, handle: revokeGrant },
    commands: { senders: OWNER, handle: listCustomCommands },
    context: { senders: OWNER, handle: describeContext },
    'mcp-servers': { senders: OWNER, handle: describeServers },
    'complete-argument': { senders: OWNER, handle: completeArgument },
    job: { senders: OWNER, handle: readJob },
    forward: { senders: OWNER, size: 'small', handle: forwardPort },
    run: { senders: OWNER, size: 'large', handle: runCommand },
    status: { senders: LOCAL, handle: sendStatus },
    stop: { senders: LOCAL, handle: stopEngine },
    serve: { senders: LOCAL, handle: serve },
    unserve: { senders: LOCAL, handle: stopServing },
    pair: { senders: LOCAL, handle: pair },
    recheck: { senders: LOCAL, handle: recheckDevices },
  },
  controls: {
    message: {
      senders: OWNER,
      check: ({ queue, selection }, request) => {
        queue.assertFits(request);
        if (request.mode) selection.assertInMode(request.mode);
      },
      suitsSubAgent: (request, status) => findDenied(request, status) !== undefined,
      handle: sendMessage,
    },
    withdraw: { senders: OWNER, handle: ({ queue }, { messages }) => queue.withdraw(messages) },
    hold: { senders: OWNER, handle: ({ queue }, request, { device }) => queue.hold(request, device) },
    release: { senders: OWNER, handle: ({ queue }, { holds }) => queue.release(holds) },
    go: { senders: OWNER, handle: ({ queue }, { message }) => queue.resume(message) },
    answer: {
      senders: OWNER,
      check: ({ transcript }, request) => checkAnswer(request, transcript.status),
      suitsSubAgent: () => true,
      handle: answerQuestion,
    },
    stop: { senders: OWNER, suitsSubAgent: () => true, handle: stopTurn, onStoreFailure: interruptTurn },
    model: { senders: OWNER, handle: ({ selection }, { model }) => selection.chooseModel(model) },
    mode: {
      senders: OWNER,
      check: ({ selection }, { mode }) => selection.assertMode(mode),
      handle: ({ selection }, { mode }) => selection.chooseMode(mode),
    },
    thinking: {
      senders: OWNER,
      check: ({ selection }, { level }) => selection.assertThinking(level),
      handle: ({ selection }, { level }) => selection.chooseThinking(level),
    },
    'stop-job': { senders: OWNER, suitsSubAgent: () => true, handle: ({ jobs }, { job }) => jobs.stop(job) },
    'add-dir': {
      senders: OWNER,
      check: ({ addedFolders }, { path }, { machine }) => void addedFolders.resolve(path, machine),
      handle: ({ addedFolders }, { path }) => addedFolders.add(path),
    },
    agent: {
      senders: OWNER,
      handle: ({ selection, agentCheck, modelSearch }, { agent }) => {
        selection.chooseAgent(agent);
        agentCheck.request();
        modelSearch.request();
      },
    },
    rename: {
      senders: OWNER,
      handle: ({ transcript, store }, { title }) => setTitle(transcript, store, title, 'user'),
    },
  },
};

/** Throws unless the peer may send this row's request. */
export function authorize({ senders }: { readonly senders: Senders }, peer: Peer): void {
  if (peer.via === 'guest') throw guestRefusals.readOnly();
  if (!senders.includes(peer.via)) throw refusals.localOnly();
}

/** Returns the handler for this peer's request, or throws if the peer may not send it. */
export function authorizeStream(request: Request, peer: Peer): StreamHandler<Request['type'], keyof Services> {
  const row = REQUESTS.streams[request.type] as StreamRow<Request['type']>;
  const { guest } = row;
  if (peer.via === 'guest' && peer.conversation && guest?.conversation(request) === peer.conversation)
    return guest.handle;
  authorize(row, peer);
  return row.handle;
}

export const reservedBytes = ({ type }: Request): number => RESERVED_BYTES[REQUESTS.streams[type].size ?? 'usual'];
