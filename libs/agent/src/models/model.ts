// The interface between the agent loop and a model, real or scripted.
import type { Environment } from '@belay/home';
import type { ContextItem } from '../context/history.ts';
import type { Step } from '../step.ts';
import type { Tool } from '../tools/tool.ts';

/** Resolves with the model that the settings name, or with a message saying what to set. */
export type OpenModel = (settings: Environment) => Promise<Model | string>;

export interface Model {
  /** May change after a call reveals the server's real limit. */
  readonly contextLimit: number;
  readonly seesImages: boolean;
  /** Set if the model may cost money and has no known price. It says how to give one. */
  readonly missingPrice?: string;
  /** Makes one attempt. Rejects only if `onText` throws. After a stop, the result is ignored. */
  call(request: ModelRequest): Promise<Reply | Failure>;
}

export interface ModelRequest {
  readonly conversation: string;
  readonly instructions: string;
  readonly tools: readonly Tool[];
  readonly items: readonly ContextItem[];
  readonly signal: AbortSignal;
  /** A one-off request, such as for a title. It uses no prompt cache and no thinking, which would only add cost. */
  readonly isOneOff?: boolean;
  /** The most tokens in the reply, if that is to be fewer than the model can write. */
  readonly outputLimit?: number;
  onText(type: 'text' | 'thought', text: string): void;
  /** Calls back when `onText` would next take effect, so that a stream need not be parsed any sooner. */
  whenTextIsDue?(run: () => void): void;
  /** Receives messages for the user about the model. */
  onNotice?(sentence: string): void;
}

export interface Reply extends Pick<Step, 'origin' | 'content' | 'sent'> {
  readonly kind: 'step';
  /** The tokens in the context after this reply, or 0 if the provider does not say. */
  readonly tokens: number;
  readonly cost: number;
  /** The reply stopped at the limit on output, before the model had finished. */
  readonly isCutOff: boolean;
}

export interface Failure {
  /**
   * `transient` is worth retrying, and so is `unreachable` if the address is right. `overflow` and `rejected` may
   * succeed with a changed request. `final` needs the user to act.
   */
  readonly kind: 'transient' | 'unreachable' | 'overflow' | 'rejected' | 'final';
  /** The two halves of the error message: what happened, and what the user can do. */
  readonly cause: string;
  readonly fix: string;
  readonly waitMs?: number;
  /** The longest reply that the account's balance covers. */
  readonly affordableTokens?: number;
}
