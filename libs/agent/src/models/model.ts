// The seam between the loop and a model, real or scripted.
import type { Environment } from '@belay/home';
import type { Recalled } from '../context/history.ts';
import type { Step } from '../step.ts';
import type { Tool } from '../tools/tool.ts';

/** The model that the settings name, or a sentence saying what to set. */
export type OpenModel = (settings: Environment) => Promise<Model | string>;

export interface Model {
  /** A call may change it, by what it learns of the server. */
  readonly contextLimit: number;
  readonly seesImages: boolean;
  /** One attempt. Rejects only with what `onText` throws. What it returns after a stop is not used. */
  call(request: ModelRequest): Promise<Reply | Failure>;
}

export interface ModelRequest {
  readonly conversation: string;
  readonly instructions: string;
  readonly tools: readonly Tool[];
  readonly memos: readonly Recalled[];
  readonly signal: AbortSignal;
  /** It will not be sent again and needs no thinking, so neither a cache nor thinking is paid for. */
  readonly isOnTheSide?: boolean;
  onText(type: 'text' | 'thought', text: string): void;
  /** Something about the model for a person to know. */
  onNotice?(sentence: string): void;
}

export interface Reply extends Pick<Step, 'origin' | 'content' | 'sent'> {
  readonly kind: 'step';
  /** In the context after this reply, or 0 if the provider does not say. */
  readonly tokens: number;
  readonly cost: number;
  /** It ended at the limit on output, not because the model had finished. */
  readonly outOfRoom: boolean;
}

export interface Failure {
  /**
   * `passing` may mend by itself, and so may `unreachable` if the address is right. `overflow` and `rejected` may
   * mend with another request. `final` needs a person.
   */
  readonly kind: 'passing' | 'unreachable' | 'overflow' | 'rejected' | 'final';
  /** The two halves of a sentence: what happened, and what a person can do. */
  readonly cause: string;
  readonly mend: string;
  readonly waitMs?: number;
}
