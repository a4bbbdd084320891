// A loaded conversation: its transcript, controls, drafts and turns, and the windows that follow them.

import { isWorking } from '@belay/conversation';
import type { Environment } from '@belay/home';
import { Alarm, type Clock, type EngineMessage, messageOf, Refusal, refusals, type Stream } from '@belay/wire';
import type { Ledger } from '../store/ledger.ts';
import type { Crew } from '../turn/crew.ts';
import type { Sentry } from '../turn/sentry.ts';
import { Turns } from '../turn/turns.ts';
import { Attendance } from './attendance.ts';
import { Drafts } from './drafts.ts';
import type { Feed, Version } from './feed.ts';
import { Follower } from './follower.ts';
import { Generation } from './generation.ts';
import { type Locate, Requests, type Sender } from './requests.ts';
import { Transcript } from './transcript.ts';

/** While a turn works, each window hears something at least every other beat, and can tell quiet from a lost link. */
const BEAT_MS = 1_000;
/** More windows than this hear of comings and goings in batches, or the cost would grow as their square. */
const CROWD = 16;
const CROWD_BATCH_MS = 100;

export interface ConversationOptions extends Crew {
  readonly ledger: Ledger;
  readonly sentry: Sentry;
  readonly locate: Locate;
  readonly clock: Clock;
  readonly folder: string;
  /** With no environment, that of whoever started the engine. */
  settings(environment: Environment | undefined): Environment;
  mayStart(): boolean;
  /** It may have become busy or idle. */
  changed(): void;
}

export class Conversation {
  readonly transcript: Transcript;
  readonly turns: Turns;
  readonly attendance: Attendance;
  /** Of the window or `serve` that opened it. It is never stored. */
  environment: Environment | undefined;
  generation: Generation;
  readonly #options: ConversationOptions;
  readonly #requests: Requests;
  readonly #drafts: Drafts;
  readonly #followers = new Set<Follower>();
  readonly #beat: Alarm;
  readonly #batch: Alarm;

  constructor(options: ConversationOptions) {
    const { ledger, clock } = options;
    this.#options = options;
    this.transcript = new Transcript(ledger, clock, () => this.#changed());
    this.generation = new Generation(ledger.highestClaim());
    this.#drafts = new Drafts(ledger, clock);
    this.turns = new Turns({
      ...options,
      transcript: this.transcript,
      settings: () => options.settings(this.environment),
      environment: () => this.environment,
      trouble: (sentence) => this.#trouble(sentence),
    });
    this.#requests = new Requests(this.transcript, ledger, this.turns, options.locate);
    this.attendance = new Attendance(clock, {
      arrived: (window, device) => this.#control(() => this.generation.arrive(window, device)),
      left: (window) => this.#control(() => this.generation.leave(window)),
    });
    this.#batch = new Alarm(clock, () => this.#changed());
    this.#beat = new Alarm(clock, () => {
      if (!this.working) return;
      for (const visitor of this.attendance.visitors()) visitor.connection.beat();
      this.#beat.set(BEAT_MS);
    });
  }

  get page(): Feed {
    return this.transcript.feed;
  }

  get working(): boolean {
    return isWorking(this.transcript.status);
  }

  get idle(): boolean {
    const { questions, turn } = this.transcript.status;
    const timed = questions.some(({ timeout }) => timeout);
    // An outside agent's question would end with its process.
    return !this.working && !timed && !turn?.agent && this.#followers.size === 0;
  }

  follow(stream: Stream<EngineMessage>, vector: Version | undefined): Follower {
    const follower = new Follower(stream, this, vector);
    const sealed = vector ? undefined : this.transcript.justSealed();
    if (sealed) stream.send({ type: 'sealed', data: sealed });
    for (const draft of this.#drafts.all()) follower.draftChanged(draft);
    blameWindow(() => follower.wake());
    this.#followers.add(follower);
    if (vector) this.turns.hurry();
    this.#companyChanged();
    return follower;
  }

  unfollow(follower: Follower): void {
    this.#followers.delete(follower);
    this.#options.changed();
  }

  /** An update to an earlier generation is dropped: its window puts back what it still needs to. */
  receiveControls(from: Follower, window: string, sender: Sender, generation: string, update: Uint8Array): void {
    if (generation !== this.generation.id) return;
    const claim = this.generation.highestClaim;
    const requests = this.#control(() => blameWindow(() => this.generation.admit(window, from.identity, update)));
    from.wake();
    for (const ack of this.#requests.handle(requests, sender)) from.stream.send(ack);
    if (this.generation.highestClaim > claim) this.#keepClaim();
  }

  receiveDraft(from: Follower, id: string, update: Uint8Array): void {
    const { shared, changed } = blameWindow(() => this.#drafts.merge(id, update));
    for (const follower of changed ? this.#followers : [from]) {
      follower.draftChanged(shared);
      follower.wake();
    }
  }

  withdrawFrom(revoked: (device: string) => boolean): void {
    this.#requests.withdrawFrom(revoked);
  }

  dismiss(why: Refusal): void {
    for (const { stream } of this.#followers) stream.end(why);
  }

  /** Resolves when its tools have ended. An open turn stays open in the store. */
  async unload(): Promise<void> {
    this.#beat.clear();
    this.#batch.clear();
    this.attendance.close();
    this.#drafts.save();
    await this.turns.unload();
  }

  #control<T>(change: () => T): T {
    try {
      return change();
    } finally {
      if (this.generation.spent) this.generation = this.generation.next();
      this.#companyChanged();
    }
  }

  #companyChanged(): void {
    if (this.#followers.size > CROWD) this.#batch.ensure(CROWD_BATCH_MS);
    else this.#changed();
  }

  /** So that a window which opens after a restart outranks those that have yet to come back. */
  #keepClaim(): void {
    const { ledger } = this.#options;
    try {
      ledger.transaction('lazy', () => ledger.setHighestClaim(this.generation.highestClaim));
    } catch (error) {
      this.#trouble(messageOf(error));
    }
  }

  #trouble(sentence: string): void {
    for (const { stream } of this.#followers) if (!stream.congested) stream.send({ type: 'trouble', sentence });
  }

  #changed(): void {
    for (const follower of this.#followers) follower.wake();
    if (this.working) this.#beat.ensure(BEAT_MS);
    this.#options.changed();
  }
}

/** Yjs throws all kinds of errors at bad bytes. They end the connection that sent them, and no other. */
function blameWindow<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof Refusal ? error : refusals.garbled(messageOf(error));
  }
}
