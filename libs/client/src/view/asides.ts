// The one word from belay to this window alone, and how long each kind of it stays.
import type { ControlRequest } from '@belay/conversation';
import { Alarm, type Clock } from '@belay/wire';
import type { Chat } from '../chat/chat.ts';
import type { Ack } from '../chat/outbox.ts';
import type { View } from '../view.ts';

type Aside = View['aside'];

/** Trouble is reported again at each retry, so when the reports stop it is over. */
const TROUBLE_MS = 7_000;
const COMPANY: Aside = { tone: 'info', text: 'Another window is open on this conversation.' };
/** By outcome, what had become of a message before a change to it reached the engine. */
const MISSED: Readonly<Record<string, string>> = {
  late: 'had already started',
  superseded: 'had already been changed or withdrawn',
};
const CONSEQUENCES: Readonly<Record<string, string>> = {
  message: 'your edit is back in the composer',
  hold: 'an edit cannot replace it',
};

export class Asides {
  /** The person asked for it, so Escape is for closing it. */
  asked = false;
  readonly #changed: () => void;
  readonly #troubleOver: Alarm;
  #aside: Aside;
  #offer: Aside;
  #lookedAround = false;

  constructor(clock: Clock, changed: () => void) {
    this.#changed = changed;
    this.#troubleOver = new Alarm(clock, () => this.clear());
  }

  get said(): boolean {
    return this.#aside !== undefined;
  }

  /** With nothing else to say, it tells of another window, or of agents that could stand in for a model. */
  current({ seat, timeline, replica }: Chat): Aside {
    const { joined, others, holder } = seat;
    if (joined && !this.#lookedAround && others.length > 0) this.#aside ??= COMPANY;
    // The other window may turn out to be a dead one.
    if (this.#aside === COMPANY && (others.length === 0 || holder)) this.#aside = undefined;
    this.#lookedAround ||= joined;
    const { agent, model, chosenModel, offers } = timeline.status;
    const found = (agent ?? model ?? chosenModel) ? [] : (offers?.agents ?? []);
    if (this.#aside || found.length === 0) return this.#aside;
    const choices = new Intl.ListFormat('en', { type: 'disjunction' }).format(found.map((name) => `/agent ${name}`));
    const { machine } = replica.about;
    const text = `No model is set on ${machine}. To use an agent that is installed there, type ${choices}.`;
    if (this.#offer?.text !== text) this.#offer = { tone: 'info', text };
    return this.#offer;
  }

  /** The window has opened another conversation. */
  arrived(): void {
    this.#lookedAround = false;
  }

  answer(text: string): void {
    this.#show(text ? { tone: 'info', text } : undefined, text !== '');
  }

  warn(text: string): void {
    this.#show({ tone: 'warning', text }, false);
  }

  trouble(text: string): void {
    this.warn(text);
    this.#troubleOver.set(TROUBLE_MS);
  }

  bounced({ kind }: ControlRequest, { outcome, sentence = 'The engine refused that.' }: Ack): void {
    const missed = MISSED[outcome];
    if (outcome === 'repeat') this.warn('This text was already sent from another window. Enter sends it again.');
    else this.warn(missed ? `That message ${missed}, so ${CONSEQUENCES[kind] ?? 'it was not withdrawn'}.` : sentence);
  }

  /** Text has gone where `/withdrawn` finds it. */
  kept(what: 'message' | 'edit'): void {
    const text = `${what === 'message' ? 'Withdrawn' : 'The edit was given up'}. /withdrawn brings its text back.`;
    this.#show({ tone: 'info', text, action: { label: 'Bring it back', command: '/withdrawn' } }, false);
  }

  /** `why` completes "since". */
  salvaged(conversations: readonly string[], why: string): void {
    const ids = conversations.map((id) => id.slice(0, 8)).join(', ');
    if (ids) this.warn(`What you had not yet sent to ${ids} is in the composer, since ${why}.`);
  }

  clear(): void {
    this.#show(undefined, false);
  }

  #show(aside: Aside, asked: boolean): void {
    this.#troubleOver.clear();
    this.#aside = aside;
    this.asked = asked;
    this.#changed();
  }
}
