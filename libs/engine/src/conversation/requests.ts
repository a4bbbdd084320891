// What each request in the controls does. Its effect and its used id are one transaction, so it acts at most once.
import {
  type Attachment,
  type ControlRequest,
  type Device,
  enqueue,
  type FileOnEngine,
  fitsMessage,
  hashOf,
  idSchema,
  MAX_QUEUE,
  type Queued,
  requestSchema,
  toBytes,
  without,
} from '@belay/conversation';
import { type EngineMessage, Refusal, refusals } from '@belay/wire';
import type { Ledger } from '../store/ledger.ts';
import type { Turns } from '../turn/turns.ts';
import { Holds } from './holds.ts';
import type { Transcript } from './transcript.ts';

const PREVIEW_LENGTH = 400;

/**
 * `late`: the message that it changes was taken first. `superseded`: that message was replaced or withdrawn first.
 * `repeat`: its text has been sent before.
 */
type Outcome = 'done' | 'late' | 'superseded' | 'repeat';
type Ack = EngineMessage<'ack'>;

/** Who a request comes from. Only a device that comes through a relay has a pairing. */
export interface Sender {
  readonly device: Device;
  readonly pairing: number | undefined;
}

/** Where a message's file is on this machine. Throws if it is not here. */
export type Locate = (attachment: Attachment, device: Device) => FileOnEngine;

export class Requests {
  readonly #transcript: Transcript;
  readonly #ledger: Ledger;
  readonly #turns: Turns;
  readonly #locate: Locate;
  readonly #holds: Holds;

  constructor(transcript: Transcript, ledger: Ledger, turns: Turns, locate: Locate) {
    this.#locate = locate;
    this.#transcript = transcript;
    this.#ledger = ledger;
    this.#turns = turns;
    this.#holds = new Holds(transcript, ledger);
  }

  /** Once a message or a hold has to be tried again, so do the messages after it, or they would overtake it. */
  handle(requests: readonly unknown[], sender: Sender): Ack[] {
    let blocked: Ack | undefined;
    return requests.map((raw): Ack => {
      const request = requestSchema.safeParse(raw).data;
      const id = idSchema.safeParse((raw as { id?: unknown } | null)?.id).data ?? 'unnamed';
      if (!request) return refused(id, refusals.badRequest());
      if (request.kind === 'message' && blocked) return { ...blocked, id: request.id };
      const ack = this.#attempt(request, sender);
      if ((request.kind === 'message' || request.kind === 'hold') && ack.outcome === 'retry') blocked = ack;
      return ack;
    });
  }

  /** Takes the messages of these devices out of the queue, and ends their holds. */
  withdrawFrom(revoked: (device: string) => boolean): void {
    const queued = this.#transcript.status.queue.filter(({ device }) => revoked(device.id));
    this.#withdraw(queued.map(({ id }) => id));
    this.#holds.remove(({ device }) => revoked(device));
    this.#holds.prune();
  }

  #withdraw(messages: readonly string[]): void {
    const queue = without(this.#transcript.status.queue, messages);
    if (queue.length === this.#transcript.status.queue.length) return;
    this.#transcript.set({ queue, held: this.#transcript.status.held && queue.length > 0 });
  }

  #attempt(request: ControlRequest, sender: Sender): Ack {
    try {
      return { type: 'ack', id: request.id, outcome: this.#once(request, sender) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // A stop has to end the tools even when it cannot be written down.
      const stops = request.kind === 'stop' && request.turn === this.#transcript.status.turn?.id;
      if (stops && error.code !== 'earlier-pairing' && !this.#isForAnother(request)) this.#turns.interrupt(error);
      return refused(request.id, error);
    }
  }

  #once(request: ControlRequest, { device, pairing }: Sender): string {
    const digest = hashOf(toBytes(JSON.stringify(request)));
    const used = this.#ledger.used(request.id);
    if (used?.digest && used.digest !== digest) throw refusals.idReused();
    if (used) return used.outcome;
    if (pairing !== undefined && (request.pairing ?? pairing) !== pairing) throw refusals.earlierPairing();
    if (request.kind === 'message') this.#check(request);
    return this.#transcript.commit(() => {
      const outcome = this.#act(request, device);
      this.#ledger.use(request.id, digest, outcome);
      this.#holds.prune();
      this.#turns.advance();
      return outcome;
    });
  }

  #check({ text, replaces = [] }: ControlRequest<'message'>): void {
    if (!fitsMessage(text)) throw refusals.messageTooLong();
    if (without(this.#transcript.status.queue, replaces).length >= MAX_QUEUE) throw refusals.queueFull(MAX_QUEUE);
  }

  #act(request: ControlRequest, device: Device): Outcome {
    switch (request.kind) {
      case 'message':
        return this.#queue(request, device);
      case 'withdraw':
        if (!this.#retire(request.messages)) return 'late';
        this.#withdraw(request.messages);
        break;
      case 'hold':
        return this.#hold(request, device);
      case 'release':
        this.#retire(request.holds);
        this.#holds.remove(({ id }) => request.holds.includes(id));
        break;
      case 'answer':
        if (!this.#isForAnother(request)) this.#turns.answer(request.question, { choice: request.choice, device });
        break;
      case 'stop':
        if (!this.#isForAnother(request)) this.#turns.stop(request.turn);
        break;
      case 'go':
        if (this.#transcript.status.queue[0]?.id === request.message) this.#transcript.set({ held: false });
        break;
      case 'model':
        this.#turns.choices.chooseModel(request.model);
        break;
      case 'mode':
        this.#turns.choices.chooseMode(request.mode);
        break;
      case 'agent':
        this.#turns.choices.chooseAgent(request.agent);
        break;
      case 'rename':
        this.#turns.intake.entitle(request.title, 'person');
    }
    return 'done';
  }

  #queue(request: ControlRequest<'message'>, device: Device): Outcome {
    const { id, text, steer, task, replaces = [], earlierSource = [] } = request;
    const transcript = this.#transcript;
    // A version that is queued has marked its own text as sent.
    const source = [...(request.source ?? []), ...(this.#isQueued(replaces) ? [] : earlierSource)];
    const missed = this.#missed(replaces);
    this.#retire(replaces);
    if (missed) return missed;
    if (source.some((span) => this.#ledger.wasSent(span))) return 'repeat';
    for (const span of source) this.#ledger.markSent(span);
    const files = request.files?.map((attachment) => this.#locate(attachment, device));
    const message: Queued = { id, device, body: transcript.clip(text, PREVIEW_LENGTH), files, steer, task };
    transcript.set({ queue: enqueue(transcript.status.queue, message, replaces) });
    // A new message is a person going on. An edit may be one of several made while the queue is held.
    if (transcript.status.held && replaces.length === 0) transcript.set({ held: false });
    return 'done';
  }

  #hold({ id, messages }: ControlRequest<'hold'>, device: Device): Outcome {
    const missed = this.#missed(messages);
    if (!missed) this.#holds.add({ id, device: device.id, messages });
    return missed ?? 'done';
  }

  /** Why the message with these versions can no longer be edited, unless it is queued or has yet to arrive. */
  #missed(versions: readonly string[]): Outcome | undefined {
    const used = versions.map((id) => this.#ledger.used(id));
    if (used.some((each) => each?.taken)) return 'late';
    return !this.#isQueued(versions) && used.some((each) => each?.outcome === 'done') ? 'superseded' : undefined;
  }

  #isQueued(versions: readonly string[]): boolean {
    return this.#transcript.status.queue.some(({ id }) => versions.includes(id));
  }

  /** Its id is that of an open question or turn, but it was meant for one that a restored backup lacks. */
  #isForAnother(request: ControlRequest<'answer' | 'stop'>): boolean {
    const { questions, turn } = this.#transcript.status;
    const [id, open] = request.kind === 'answer' ? [request.question, questions] : [request.turn, turn ? [turn] : []];
    return open.some((each) => each.id === id && each.at !== (request.since ?? each.at));
  }

  /** Uses up the ids, so that a copy still on its way does nothing. False if one has been taken already. */
  #retire(messages: readonly string[]): boolean {
    for (const id of messages) this.#ledger.use(id, null, 'done');
    return !messages.some((id) => this.#ledger.used(id)?.taken);
  }
}

function refused(id: string, why: Refusal): Ack {
  return { type: 'ack', id, outcome: why.final ? 'refused' : 'retry', sentence: why.message };
}
