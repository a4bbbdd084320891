// A conversation that is loaded in memory. This file builds its parts and connects them.

import { join } from 'node:path';
import { isWorking } from '@belay/conversation';
import type { Environment } from '@belay/home';
import type { Summary } from '@belay/wire';
import type { EnvSecrets } from '@belay/workspace';
import type { Attachments } from '../files/attachments.ts';
import type { EngineOptions } from '../options.ts';
import type { PeerRole } from '../rpc/peer-roles.ts';
import { AccessQuestions } from '../sandbox/access-questions.ts';
import { createAgentPlace } from '../sandbox/agent-files.ts';
import { ConversationSandbox } from '../sandbox/conversation-sandbox.ts';
import type { ConversationStore } from '../store/conversation-store.ts';
import { listChildHooks } from '../sub-agents/child-hooks.ts';
import type { ParentLink } from '../sub-agents/parent-link.ts';
import { SubAgents } from '../sub-agents/sub-agents.ts';
import { OpenWindows } from '../sync/open-windows.ts';
import { ConversationGuard } from '../turn/conversation-guard.ts';
import { ToolCalls } from '../turn/tool-calls.ts';
import { TurnRunner } from '../turn/turn-runner.ts';
import { AddedFolders } from './added-folders.ts';
import { AgentCheck } from './agent-check.ts';
import { AgentSelection } from './agent-selection.ts';
import { ConversationJobs } from './conversation-jobs.ts';
import { ConversationPorts } from './conversation-ports.ts';
import { MessageQueue } from './message-queue.ts';
import { ModelSearch } from './model-search.ts';
import { MovePause } from './move-pause.ts';
import { Transcript } from './transcript.ts';

interface ConversationOwner {
  readonly attachments: Attachments;
  /** These two are set for a sub-agent's conversation. */
  readonly parent?: Conversation;
  readonly link?: ParentLink;
  mayStartTurn(): boolean;
  /** The conversation may have become busy or idle. */
  changed(): void;
}

export class Conversation {
  readonly store: ConversationStore;
  readonly transcript: Transcript;
  readonly windows: OpenWindows;
  readonly queue: MessageQueue;
  readonly selection: AgentSelection;
  readonly agentCheck: AgentCheck;
  readonly modelSearch: ModelSearch;
  readonly calls: ToolCalls;
  readonly turns: TurnRunner;
  readonly jobs: ConversationJobs;
  readonly addedFolders: AddedFolders;
  /** A sub-agent has its parent's. */
  readonly pause: MovePause;
  readonly subAgents: SubAgents<Conversation>;
  /** What is redacted from the transcript, and so from every diff (W3). */
  readonly secrets: EnvSecrets;
  readonly #ports: ConversationPorts;
  readonly #sandbox: ConversationSandbox;
  readonly #accessQuestions: AccessQuestions;
  /** The environment that tools get (E4), and the distance of the window that supplied it. It is never stored. */
  #toolEnvironment: { readonly environment: Environment; readonly distance: number } | undefined;

  constructor(options: EngineOptions, summary: Summary, owner: ConversationOwner) {
    const { attachments, mayStartTurn, parent, link } = owner;
    const { clock, agent, outside, tasks } = options;
    const changed = (): void => {
      owner.changed();
      if (transcript.status.session && this.idle) outside?.unlock(store.id).catch(options.log);
    };
    const hooks = link ? listChildHooks(link) : (options.hooks ?? []);
    const ownerFolder = options.home.conversation(parent?.store.id ?? summary.id);
    const agents = { agent, outside, tasks };
    const store = options.store.conversation(summary);
    const transcript = new Transcript(store, clock, () => this.windows.sendChanges(), link);
    const environment = (): Environment | undefined => (parent ?? this).environment;
    const guard = new ConversationGuard(options, store, transcript, () => this.selection.mode, environment);
    const reportStoreFailure = (error: unknown): void => this.windows.reportStoreFailure(error);
    const readSettings = (): Environment =>
      link?.assignment?.turn.settings() ?? options.settings((parent ?? this).environment);
    this.store = store;
    this.pause = parent?.pause ?? new MovePause();
    this.transcript = transcript;
    this.secrets = guard.secrets;
    this.windows = new OpenWindows(transcript, store, clock, changed);
    this.queue = new MessageQueue(transcript, store, attachments);
    this.selection = new AgentSelection(transcript, store, agents, readSettings, parent?.selection);
    const place = { conversation: store.id, ...createAgentPlace(options, store.workspace, environment) };
    this.agentCheck = new AgentCheck({
      clock,
      outside,
      transcript,
      selection: this.selection,
      place,
      log: options.log,
    });
    this.modelSearch = new ModelSearch({ clock, agent, transcript, selection: this.selection, log: options.log });
    this.addedFolders = new AddedFolders(options, store, transcript);
    const parts = { clock, store, transcript, guard, queue: this.queue, selection: this.selection, reportStoreFailure };
    const questions = new AccessQuestions({ ...parts, checkTimeouts: () => this.calls.checkTimeouts() });
    this.#accessQuestions = questions;
    const ports = parent ? parent.#ports : new ConversationPorts({ clock, transcript, log: options.log });
    this.#ports = ports;
    this.#sandbox = parent
      ? parent.#sandbox
      : new ConversationSandbox({ ...options, ...parts, questions, ports, hasJobs: () => this.hasJobs });
    this.subAgents = new SubAgents<Conversation>({
      ...options,
      parent: this,
      changed,
      build: (child, link, changed) =>
        new Conversation(options, child, {
          attachments,
          parent: this,
          link,
          changed,
          mayStartTurn: () => link.assignment !== undefined,
        }),
    });
    this.jobs = new ConversationJobs({
      ...parts,
      ports,
      startNextTurn: () => this.turns.advance(),
      changed: (change) => {
        if (change === 'started') this.#sandbox.jobStarted();
        else this.#sandbox.jobEnded();
        changed();
      },
    });
    this.calls = new ToolCalls({
      ...parts,
      subAgents: this.subAgents,
      answerAccess: (question, answer) => questions.answer(question, answer),
      onReceiptFailure: (error) => this.turns.retryReceipts(error),
      onTimeoutFailure: (error) => this.turns.interrupt(error),
    });
    this.turns = new TurnRunner({
      ...parts,
      agents,
      hooks,
      link,
      subAgents: this.subAgents,
      folder: parent ? join(ownerFolder, 'sub-agents', store.id) : ownerFolder,
      calls: this.calls,
      jobs: this.jobs,
      sandbox: this.#sandbox,
      pause: this.pause,
      environment,
      mayStartTurn,
    });
  }

  get environment(): Environment | undefined {
    return this.#toolEnvironment?.environment;
  }

  get working(): boolean {
    return isWorking(this.transcript.status);
  }

  /** Whether a job of its own or of a sub-agent is running. */
  get hasJobs(): boolean {
    return [this, ...this.subAgents.loaded].some(({ jobs }) => jobs.isAnyRunning);
  }

  /** True if the conversation can be unloaded without losing anything. */
  get idle(): boolean {
    const { questions, turn } = this.transcript.status;
    const hasTimeout = questions.some(({ timeout }) => timeout);
    const isWatched = [this, ...this.subAgents.loaded].some(({ windows }) => !windows.isEmpty);
    // An outside agent's question would be lost with its process.
    return !this.working && !this.hasJobs && !hasTimeout && !turn?.agent && !isWatched && this.pause.isOpen;
  }

  /**
   * Adopts a joining window's environment, unless a nearer window is present or a turn is running with a nearer
   * window's environment. A local window replaces it only when it first opens, not when it reconnects.
   */
  offerEnvironment(environment: Environment, { distance }: PeerRole, isFirstJoin: boolean): void {
    const inUse = this.windows.presence.connections().map(({ role }) => role.distance);
    if (this.working && this.#toolEnvironment) inUse.push(this.#toolEnvironment.distance);
    const wins = distance === 0 ? isFirstJoin : inUse.every((other) => other >= distance);
    if (wins || !this.#toolEnvironment) this.#toolEnvironment = { environment, distance };
  }

  /** Continues from what is stored. Call this once, after loading. */
  resume(): void {
    try {
      this.jobs.closeLost();
      this.#ports.publish();
    } catch (error) {
      this.windows.reportStoreFailure(error);
    }
    this.#accessQuestions.update();
    this.turns.resume();
  }

  /** Resolves when its tools have ended. An open turn stays open in the store. */
  async unload(): Promise<void> {
    this.windows.close();
    this.agentCheck.unload();
    this.modelSearch.unload();
    if (this.store.owner.id === this.store.id) this.#ports.unload();
    await Promise.all([this.jobs.unload(), this.turns.unload(), this.subAgents.unload()]).finally(() => {
      if (this.store.owner.id === this.store.id) this.#sandbox.unload();
    });
  }
}
