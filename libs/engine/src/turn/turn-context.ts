// The parts of a conversation that its turns work with. `Conversation` builds one context, and every turn shares it.

import type { Environment } from '@belay/home';
import type { Clock } from '@belay/wire';
import type { AgentSelection } from '../conversation/agent-selection.ts';
import type { ConversationJobs } from '../conversation/conversation-jobs.ts';
import type { MessageQueue } from '../conversation/message-queue.ts';
import type { MovePause } from '../conversation/move-pause.ts';
import type { Transcript } from '../conversation/transcript.ts';
import type { Agents } from '../options.ts';
import type { ConversationSandbox } from '../sandbox/conversation-sandbox.ts';
import type { ConversationStore } from '../store/conversation-store.ts';
import type { SubAgentControl } from '../sub-agents/control.ts';
import type { ParentLink } from '../sub-agents/parent-link.ts';
import type { ConversationGuard } from './conversation-guard.ts';
import type { TurnHooks } from './hooks.ts';
import type { ToolCalls } from './tool-calls.ts';

export interface TurnContext {
  readonly clock: Clock;
  readonly agents: Agents;
  readonly hooks: readonly TurnHooks[];
  /** The conversation's own folder in BELAY_HOME. */
  readonly folder: string;
  readonly store: ConversationStore;
  readonly transcript: Transcript;
  readonly queue: MessageQueue;
  readonly selection: AgentSelection;
  readonly guard: ConversationGuard;
  readonly calls: ToolCalls;
  readonly jobs: ConversationJobs;
  readonly sandbox: ConversationSandbox;
  readonly pause: MovePause;
  readonly subAgents: SubAgentControl;
  /** Set for a sub-agent's conversation. */
  readonly link?: ParentLink;
  /** The environment of the window that opened the conversation, if one has. */
  environment(): Environment | undefined;
  /** False while the engine is shutting down or making way for a newer build. */
  mayStartTurn(): boolean;
  /** Tells the windows directly about a store failure, which cannot be written in the transcript. */
  reportStoreFailure(error: unknown): void;
}
