// The types of request handlers. A handler names the services that it needs, and can use no others.
import type { ControlRequest } from '@belay/conversation';
import type { EngineMessage, Refusal, Request, Stream } from '@belay/wire';
import type { Conversation } from '../conversation/conversation.ts';
import type { LoadedConversations } from '../conversation/loaded-conversations.ts';
import type { Rejection } from '../conversation/message-queue.ts';
import type { Attachments } from '../files/attachments.ts';
import type { PathCache } from '../files/path-cache.ts';
import type { MoveAttempts } from '../move/attempts.ts';
import type { EngineOptions } from '../options.ts';
import type { Notifier } from '../push/notifier.ts';
import type { RelayService } from '../relay-service.ts';
import type { Guests } from '../sharing/guests.ts';
import type { PeerConnection } from './peer-connection.ts';

/** `stopped` is by `belay engine stop`, `replaced` makes way for a newer build, and `interrupted` is by a signal. */
export type ExitReason = 'idle' | 'stopped' | 'replaced' | 'interrupted';

export interface Lifecycle {
  readonly startedAt: number;
  readonly isExiting: boolean;
  /** What to tell this peer while the engine is exiting. */
  shutdownReason(caller: PeerConnection): Refusal;
  /** Makes way for a newer build: running turns finish, and queued messages wait for the next engine (E5). */
  retire(): void;
  exit(reason: ExitReason): Promise<void>;
}

export interface Services extends EngineOptions {
  readonly lifecycle: Lifecycle;
  readonly connections: ReadonlySet<PeerConnection>;
  readonly conversations: LoadedConversations;
  readonly attachments: Attachments;
  readonly pathCache: PathCache;
  readonly moves: MoveAttempts;
  readonly notifier: Notifier;
  readonly relay: RelayService;
  readonly guests: Guests;
}

/** What the handler of a stream gets: the services in `Needs`, and the request's connection and stream. */
export type StreamContext<Needs extends keyof Services = never> = Pick<Services, Needs> & {
  readonly caller: PeerConnection;
  readonly stream: Stream<EngineMessage>;
  /** Handles the requests from a window's controls, and returns their acknowledgements. */
  dispatchControls(conversation: Conversation, requests: unknown[], pairing: number | undefined): EngineMessage[];
};

/** Handles a request that opens a stream. The stream ends when the handler returns, or with the refusal it throws. */
export type StreamHandler<Type extends Request['type'], Needs extends keyof Services = never> = (
  context: StreamContext<Needs>,
  request: Request<Type>,
) => void | Promise<void>;

/** Handles a request from the controls, in the transaction that records its id. Returns why it had no effect, if so. */
export type ControlHandler<Kind extends ControlRequest['kind']> = (
  conversation: Conversation,
  request: ControlRequest<Kind>,
  caller: PeerConnection,
  // biome-ignore lint/suspicious/noConfusingVoidType: most handlers return nothing
) => Rejection | void;
