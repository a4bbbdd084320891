// One conversation's session with its agent: begun or reloaded, and kept to the model and mode that were chosen.
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import type { Offers, OutsideTurn } from '@belay/agent';
import { head } from '@belay/conversation';
import type { Program } from './catalogue.ts';
import { AgentProcess, type Listener } from './process.ts';
import { DESCRIPTION_LENGTH, MAX_OFFERED, type Selectors, selectorsIn } from './selectors.ts';
import { sentences } from './sentences.ts';

const AUTH_REQUIRED = -32000;
/** Agents list their commands just after a session begins, if they have any. */
const COMMANDS_MS = 2_000;

export const isLoggedOut = (error: unknown): boolean =>
  error instanceof acp.RequestError && error.code === AUTH_REQUIRED;

export class Session {
  readonly program: Program;
  readonly process: AgentProcess;
  id = '';
  takesImages = false;
  /** Set while a prompt runs. What comes at other times, such as a replay of its history, is not for the transcript. */
  #listener: Listener | undefined;
  /** The latest turn, which still takes offers and a title once it is over. */
  #turn: OutsideTurn;
  #selectors: Selectors = {};
  #commands: Offers['commands'];
  readonly #listed = Promise.withResolvers<void>();
  #updates = 0;

  constructor(program: Program, turn: OutsideTurn) {
    this.program = program;
    this.#turn = turn;
    this.process = new AgentProcess(program, turn, {
      update: (update) => this.#update(update),
      permit: async (request) => this.#listener?.permit(request) ?? { outcome: 'cancelled' },
    });
  }

  /** Goes on from the agent's own record of `earlier` if it can. `id` tells whether it could. */
  async open(version: string, earlier: string | undefined): Promise<void> {
    const { agent } = this.process;
    const { protocolVersion, agentCapabilities: can } = await agent.request('initialize', {
      protocolVersion: acp.PROTOCOL_VERSION,
      clientInfo: { name: 'belay', version },
      // The agent is on the machine with the files, so it needs neither ours nor our terminals: only to show its own.
      clientCapabilities: { _meta: { terminal_output: true } },
    });
    if (protocolVersion !== acp.PROTOCOL_VERSION) throw new Error(`it speaks protocol ${protocolVersion}, and not 1`);
    this.takesImages = can?.promptCapabilities?.image ?? false;
    const place: acp.NewSessionRequest = { cwd: this.#turn.workspace, mcpServers: [] };
    const reload = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';
    if (earlier && reload) {
      try {
        this.#selectors = selectorsIn(await agent.request(reload, { ...place, sessionId: earlier }));
        this.id = earlier;
        return await this.#outlastReplay();
      } catch (error) {
        if (isLoggedOut(error) || !this.process.alive) throw error;
      }
    }
    const begun = await agent.request('session/new', place);
    this.#selectors = selectorsIn(begun);
    this.id = begun.sessionId;
  }

  /** Applies the person's choices. Resolves with a sentence if one of them is not to be had. */
  async tune(turn: OutsideTurn): Promise<string | undefined> {
    this.#turn = turn;
    const { model, mode } = turn.state();
    const refusals = [await this.#select('model', model), await this.#select('mode', mode ?? this.#firstMode())];
    // A mode chosen meanwhile is for the next message.
    this.#offer(turn.state().mode === mode);
    return refusals.find(Boolean);
  }

  async commands(): Promise<string[]> {
    await Promise.race([this.#listed.promise, sleep(COMMANDS_MS)]);
    return (this.#commands ?? []).map(({ name }) => name);
  }

  async prompt(prompt: acp.ContentBlock[], listener: Listener): Promise<acp.StopReason> {
    this.#listener = listener;
    try {
      return (await this.process.agent.request('session/prompt', { sessionId: this.id, prompt })).stopReason;
    } finally {
      this.#listener = undefined;
    }
  }

  cancel(): void {
    this.process.agent.notify('session/cancel', { sessionId: this.id }).catch(() => this.process.close());
  }

  /** Someone who has written a policy wants it to see the calls. */
  #firstMode(): string | undefined {
    const { modes } = this.program;
    return this.#turn.hasPolicy && this.#selectors.mode?.current === modes?.usual ? modes?.asking : undefined;
  }

  /** Gemini answers a load before it has replayed its history. That is over when a round trip meets no update. */
  async #outlastReplay(): Promise<void> {
    for (let seen = -1; seen < this.#updates; ) {
      seen = this.#updates;
      await this.process.agent.request('_belay/ping', {}).catch(() => undefined);
    }
  }

  async #select(what: keyof Selectors, wanted: string | undefined): Promise<string | undefined> {
    const selector = this.#selectors[what];
    if (!wanted || wanted === selector?.current) return undefined;
    const offered = selector?.options.map(({ id }) => id) ?? [];
    const refusal = sentences.notOffered(this.program.name, what, wanted, offered);
    // A list of models is seldom all that an agent takes.
    if (!selector || (what === 'mode' && !offered.includes(wanted))) return refusal;
    try {
      const [method, params] = selector.change(wanted);
      const response = await this.process.agent.request(method, { ...params, sessionId: this.id });
      selector.current = wanted;
      Object.assign(this.#selectors, selectorsIn(response));
      return undefined;
    } catch (error) {
      if (!this.process.alive) throw error;
      return refusal;
    }
  }

  #update(update: acp.SessionUpdate): void {
    this.#updates++;
    if (update.sessionUpdate === 'session_info_update') {
      if (update.title) this.#turn.report({ type: 'title', title: update.title });
      return;
    }
    const mode = this.#selectors.mode?.current;
    if (update.sessionUpdate === 'available_commands_update') {
      this.#commands = update.availableCommands.map(({ name, description, input }) => {
        return { name, description: head(description, DESCRIPTION_LENGTH), hint: input?.hint };
      });
      this.#listed.resolve();
    } else if (update.sessionUpdate === 'config_option_update') {
      Object.assign(this.#selectors, selectorsIn(update));
    } else if (update.sessionUpdate === 'current_mode_update') {
      if (this.#selectors.mode) this.#selectors.mode.current = update.currentModeId;
    } else {
      this.#listener?.update(update);
      return;
    }
    this.#offer(this.#listener !== undefined && mode !== this.#selectors.mode?.current);
  }

  /** The status has one mode, which is also the person's wish, so only a real change may overwrite it. */
  #offer(withMode: boolean): void {
    const { model, mode } = this.#selectors;
    this.#turn.report({
      type: 'offers',
      model: model?.current,
      models: model?.options.slice(0, MAX_OFFERED),
      modes: mode?.options,
      ...(this.#commands && { commands: this.#commands.slice(0, MAX_OFFERED) }),
      ...(withMode && { mode: mode?.current }),
    });
  }
}
