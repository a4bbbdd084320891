// One conversation's ACP session: creates or reloads it, and keeps it on the chosen model and mode.
import { setTimeout as sleep } from 'node:timers/promises';
import type * as acp from '@agentclientprotocol/sdk';
import type { Choices, Offers, OutsideTurn, UnrecordedWork } from '@belay/agent';
import { head } from '@belay/conversation';
import * as z from 'zod/mini';
import { Activity } from './activity.ts';
import { BackgroundJobs } from './background-jobs.ts';
import type { AgentProgram } from './find-agent.ts';
import { messages } from './messages.ts';
import { type Opening, openSession } from './open-session.ts';
import { AgentProcess } from './process.ts';
import { DESCRIPTION_LENGTH, MAX_OFFERED, parseSelectors, type Selectors, toOffers } from './selectors.ts';
import { parseCodexSignal, type Signal } from './signals.ts';
import type { UpdateTranslator } from './update-translator.ts';

/** The agent runs on the machine with the files, so it needs no file or terminal access from belay. */
const CAPABILITIES: acp.ClientCapabilities = { elicitation: { form: {} }, _meta: { terminal_output: true } };
/** How long to wait for the list of commands, which agents send just after a session starts, if they have any. */
const COMMANDS_MS = 2_000;
/** OpenCode has this command, but does not list it. */
const OPENCODE_COMPACT = { name: 'compact', description: 'Summarise the conversation so far' };

/** Steering is an extension that Claude's and Codex's adapters share. */
const steersSchema = z.object({ steering: z.object({ supported: z.literal(true) }) });
const steeredSchema = z.object({ outcome: z.string() });

export class AcpSession {
  readonly program: AgentProgram;
  readonly process: AgentProcess;
  id = '';
  takesImages = false;
  steers = false;
  readonly jobs: BackgroundJobs;
  readonly #activity: Activity = new Activity((isWanted) =>
    this.#turn.requestTurn(() => this.process.alive && isWanted()),
  );
  /** Set while a turn runs. */
  #translator: UpdateTranslator | undefined;
  #isOpenCode = false;
  /** The agent's own level of thinking, while the user's is in its place. */
  #ownLevel: string | undefined;
  /** What was last said about a level that the agent lacks, so that it is said once. */
  #levelNotice: string | undefined;
  /** The latest turn, which still accepts offers and a title after it has ended. */
  #turn: OutsideTurn;
  #selectors: Selectors = {};
  #commands: Offers['commands'];
  readonly #listed = Promise.withResolvers<void>();
  #updates = 0;

  constructor(program: AgentProgram, turn: OutsideTurn) {
    this.program = program;
    this.#turn = turn;
    this.process = new AgentProcess(program, turn, {
      update: (update) => this.#update(update),
      permit: (request) => this.#activity.request((translator) => translator.permit(request)),
      elicit: (request, withdrawn) => this.#activity.request((translator) => translator.elicit(request, withdrawn)),
      signal: (signal) => this.#signal(signal),
      errorOutput: (text) => this.#translator?.silence.addErrorOutput(text),
    });
    this.jobs = new BackgroundJobs({
      pid: this.process.pid,
      turn: () => this.#turn,
      close: () => {
        this.process.close();
        return this.process.ended;
      },
    });
    void this.process.ended.then(() => this.jobs.endAll());
  }

  /** What the agent has begun by itself, while no turn has taken it up. */
  get unclaimed(): UnrecordedWork | undefined {
    return this.#activity.unclaimed;
  }

  /** The model and the level of thinking that the agent has now. */
  get current(): Choices {
    return { model: this.#selectors.model?.current, thinking: this.#selectors.thinking?.current };
  }

  /** Resumes the session `earlier` if the agent can, and otherwise starts a new one. Compare `id` to tell which. */
  async open(opening: Opening): Promise<void> {
    const { id, hello, response } = await openSession(this.process, CAPABILITIES, this.#turn.workspace, opening);
    this.id = id;
    this.takesImages = hello.agentCapabilities?.promptCapabilities?.image ?? false;
    this.steers = steersSchema.safeParse(hello._meta).success;
    this.#isOpenCode = hello.agentInfo?.name === 'OpenCode';
    this.#selectors = parseSelectors(response);
    if (id === opening.earlier) await this.#waitForReplay();
  }

  /** Applies the user's choices. Resolves with an error message if the model or the mode is not available. */
  async applyChoices(turn: OutsideTurn): Promise<string | undefined> {
    this.#turn = turn;
    const { model, mode, thinking } = turn.state();
    const refusals = [await this.#select('model', model), await this.#select('mode', mode ?? this.#firstMode())];
    await this.#selectLevel(thinking);
    // If the user chose another mode meanwhile, that choice must survive for the next message.
    this.#reportOffers(turn.state().mode === mode);
    return refusals.find(Boolean);
  }

  async commands(): Promise<string[]> {
    await Promise.race([this.#listed.promise, sleep(COMMANDS_MS)]);
    return (this.#commands ?? []).map(({ name }) => name);
  }

  /** Until `detach`, all that the agent sends is the turn's, starting with what is unclaimed. */
  attach(translator: UpdateTranslator): void {
    this.#translator = translator;
    this.#activity.attach(translator);
  }

  detach(): void {
    this.#translator = undefined;
    this.#activity.detach();
  }

  /** For a turn that sends nothing, and so applies no choices. */
  setTurn(turn: OutsideTurn): void {
    this.#turn = turn;
  }

  async prompt(prompt: acp.ContentBlock[]): Promise<acp.StopReason> {
    return (await this.process.agent.request('session/prompt', { sessionId: this.id, prompt })).stopReason;
  }

  /** Like `prompt`, for work that the agent has begun by itself. */
  async follow(stopped: AbortSignal): Promise<acp.StopReason> {
    await Promise.race([this.#activity.untilIdle(stopped), this.process.ended]);
    if (!this.process.alive) throw new Error('it has exited');
    return 'end_turn';
  }

  /** With `idle`, the agent has no prompt running, and wants the message as one. */
  async steer(prompt: acp.ContentBlock[]): Promise<'injected' | 'idle' | 'refused'> {
    const params = { sessionId: this.id, prompt, _meta: { steering: { idleBehavior: 'promptRequired' } } };
    const response = await this.process.agent.request('_session/steering', params).catch(() => undefined);
    const outcome = steeredSchema.safeParse(response).data?.outcome;
    if (outcome === 'promptRequired') return 'idle';
    return outcome === 'injected' || outcome === 'startedNewTurn' ? 'injected' : 'refused';
  }

  cancel(): void {
    this.process.agent.notify('session/cancel', { sessionId: this.id }).catch(() => this.process.close());
  }

  /** A user who has written a policy wants it to see the calls, so the agent starts in the mode that asks. */
  #firstMode(): string | undefined {
    const { modes } = this.program;
    return this.#turn.hasPolicy && this.#selectors.mode?.current === modes?.usual ? modes?.asking : undefined;
  }

  /** Gemini responds to a load before it has replayed its history. The replay is over when a ping meets no update. */
  async #waitForReplay(): Promise<void> {
    for (let seen = -1; seen < this.#updates; ) {
      seen = this.#updates;
      await this.process.agent.request('_belay/ping', {}).catch(() => undefined);
    }
  }

  /** A level that is missing only gets a notice, since the next model may have it. */
  async #selectLevel(wanted: string | undefined): Promise<void> {
    const { current, options = [] } = this.#selectors.thinking ?? {};
    const offered = options.map(({ id }) => id);
    const level = wanted ?? this.#ownLevel;
    const isSet = level !== undefined && offered.includes(level) && !(await this.#select('thinking', level));
    this.#ownLevel = wanted && (this.#ownLevel ?? current);
    const sentence = wanted && !isSet ? messages.noLevel(this.program.name, wanted, offered) : undefined;
    if (sentence && sentence !== this.#levelNotice) this.#turn.report({ type: 'notice', sentence });
    this.#levelNotice = sentence;
  }

  async #select(what: keyof Selectors, wanted: string | undefined): Promise<string | undefined> {
    const selector = this.#selectors[what];
    if (!wanted || wanted === selector?.current) return undefined;
    const offered = selector?.options.map(({ id }) => id) ?? [];
    const refusal = messages.notOffered(this.program.name, what, wanted, offered);
    // An unlisted model is still tried, since agents often accept more models than they list.
    if (!selector || (what === 'mode' && !offered.includes(wanted))) return refusal;
    try {
      const [method, params] = selector.change(wanted);
      const response = await this.#activity.muted(
        this.process.agent.request(method, { ...params, sessionId: this.id }),
      );
      selector.current = wanted;
      Object.assign(this.#selectors, parseSelectors(response));
      return undefined;
    } catch (error) {
      if (!this.process.alive) throw error;
      return refusal;
    }
  }

  #signal(signal: Signal | undefined): void {
    if (signal?.type === 'state') this.#activity.setRunning(signal.isRunning);
    else if (signal?.type === 'retrying') this.#translator?.retrying(signal.cause);
    else if (signal) this.jobs.signal(signal);
  }

  #update(update: acp.SessionUpdate): void {
    this.#updates++;
    if (this.#translator && update.sessionUpdate === 'tool_call') this.jobs.noteToolCall();
    if (update.sessionUpdate === 'tool_call_update' && this.jobs.update(update)) return;
    if (update.sessionUpdate === 'session_info_update') {
      // Codex's first title is the start of the prompt, which may be belay's own remarks.
      if (update.title && !update.title.startsWith('<belay>'))
        this.#turn.report({ type: 'title', title: update.title });
      this.#signal(parseCodexSignal(update._meta));
      return;
    }
    const mode = this.#selectors.mode?.current;
    if (update.sessionUpdate === 'available_commands_update') {
      this.#commands = update.availableCommands.map(({ name, description, input }) => {
        return { name, description: head(description, DESCRIPTION_LENGTH), hint: input?.hint };
      });
      if (this.#isOpenCode && !this.#commands.some(({ name }) => name === OPENCODE_COMPACT.name))
        this.#commands.unshift(OPENCODE_COMPACT);
      this.#listed.resolve();
    } else if (update.sessionUpdate === 'config_option_update') {
      Object.assign(this.#selectors, parseSelectors(update));
    } else if (update.sessionUpdate === 'current_mode_update') {
      if (this.#selectors.mode) this.#selectors.mode.current = update.currentModeId;
    } else {
      this.#activity.update(update);
      return;
    }
    this.#reportOffers(this.#translator !== undefined && mode !== this.#selectors.mode?.current);
  }

  /** The status's mode is also the user's choice, so it is overwritten only when the mode has really changed. */
  #reportOffers(withMode: boolean): void {
    this.#turn.report({
      type: 'offers',
      ...toOffers(this.#selectors),
      steers: this.steers,
      ...(this.#commands && { commands: this.#commands.slice(0, MAX_OFFERED) }),
      ...(withMode && { mode: this.#selectors.mode?.current }),
    });
  }
}
