// Which agent, model and mode a conversation uses, and what else is on offer.
import type { Agent, OutsideAgents } from '@belay/agent';
import { BUILT_IN, type Offers, type Status } from '@belay/conversation';
import type { Environment } from '@belay/home';
import { Refusal } from '@belay/wire';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';
import { recap } from './recap.ts';

export interface ChoicesOptions {
  readonly transcript: Transcript;
  readonly ledger: Ledger;
  readonly agent: Agent;
  readonly outside?: OutsideAgents;
  settings(): Environment;
}

export class Choices {
  readonly #options: ChoicesOptions;
  readonly #transcript: Transcript;

  constructor(options: ChoicesOptions) {
    this.#options = options;
    this.#transcript = options.transcript;
  }

  /** The model that a person chose for this conversation beats the settings. */
  settings(): Environment {
    const settings = this.#options.settings();
    const { chosenModel } = this.#transcript.status;
    return chosenModel ? { ...settings, BELAY_MODEL: chosenModel } : settings;
  }

  /** Puts in the status what the next turn would use. */
  show(): void {
    const { agent, outside } = this.#options;
    try {
      const settings = this.settings();
      const { chosenAgent = settings.BELAY_AGENT || BUILT_IN, chosenModel, model, offers } = this.#transcript.status;
      const agents = outside?.installed(settings);
      if (chosenAgent === BUILT_IN) {
        const own = { agent: undefined, model: agent.model(settings) };
        this.#update({ ...own, offers: { ...agent.offers?.(settings), agents } });
      } else {
        const same = chosenAgent === this.#transcript.status.agent;
        const shown = { agent: chosenAgent, model: chosenModel ?? (same ? model : undefined) };
        this.#update({ ...shown, offers: { ...(same && offers), agents } });
      }
    } catch (error) {
      // A bad config or a full disk is reported by the turn that it stops.
      if (!(error instanceof Refusal)) throw error;
    }
  }

  /** From its first turn on, a conversation keeps its agent whatever the settings say. Names it, if it is outside. */
  keepAgent(): string | undefined {
    this.show();
    const { agent, session } = this.#transcript.status;
    this.#update({ chosenAgent: agent ?? BUILT_IN });
    if (session && !agent) {
      // The built-in agent's history has none of an outside agent's replies, whose own record is now out of date.
      this.#options.ledger.remember({ kind: 'aside', text: recap(this.#transcript) });
      this.#transcript.set({ session: undefined });
    }
    return agent;
  }

  /** A running turn finishes with the agent that it has. */
  chooseAgent(chosenAgent: string): void {
    const { agent = BUILT_IN } = this.#transcript.status;
    this.#transcript.set({ chosenAgent });
    if (chosenAgent !== agent) this.#transcript.set({ chosenModel: undefined, provenModel: undefined });
    this.show();
  }

  chooseModel(chosenModel: string): void {
    this.#transcript.set({ chosenModel });
    this.show();
  }

  chooseMode(mode: string): void {
    this.offer({ mode });
  }

  offer(offers: Offers, model: string | undefined = this.#transcript.status.model): void {
    this.#update({ model, offers: { ...this.#transcript.status.offers, ...offers } });
  }

  /** After a failed turn, so that a typo does not stick. */
  dropUnprovenModel(): void {
    const { model, chosenModel, provenModel } = this.#transcript.status;
    if (chosenModel && model !== provenModel) this.#transcript.set({ chosenModel: undefined });
  }

  #update(wanted: Partial<Status>): void {
    const transcript = this.#transcript;
    const changes = Object.entries(wanted).filter(
      ([key, value]) => spelled(value) !== spelled(transcript.status[key as keyof Status]),
    );
    if (changes.length > 0) transcript.commit(() => transcript.set(Object.fromEntries(changes)), 'lazy');
  }
}

/** The status gives keys back in its schema's order. */
const spelled = (value: unknown): string | undefined =>
  JSON.stringify(value, ['models', 'modes', 'mode', 'commands', 'agents', 'id', 'name', 'description', 'hint']);
