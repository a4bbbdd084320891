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
import type { Transcript } from './transcript.ts';

const PREVIEW_LENGTH = 400;

/** `late`: the message that it changes was taken first. `repeat`: its text has been sent before. */
type Outcome = 'done' | 'late' | 'repeat';
type Ack = EngineMessage<'ack'>;

/** Where a message's file is on this machine. Throws if it is not here. */
export type Locate = (attachment: Attachment, device: Device) => FileOnEngine;

export class Requests {
  readonly #transcript: Transcript;
  readonly #ledger: Ledger;
  readonly #turns: Turns;
  readonly #locate: Locate;

  constructor(transcript: Transcript, ledger: Ledger, turns: Turns, locate: Locate) {
    this.#locate = locate;
    this.#transcript = transcript;
    this.#ledger = ledger;
    this.#turns = turns;
  }

  /** Once one message has to be tried again, so do those after it, or they would overtake it. */
  handle(requests: readonly unknown[], device: Device): Ack[] {
    let blocked: Ack | undefined;
    return requests.map((raw): Ack => {
      const request = requestSchema.safeParse(raw).data;
      const id = idSchema.safeParse((raw as { id?: unknown } | null)?.id).data ?? 'unnamed';
      if (!request) return refused(id, refusals.badRequest());
      if (request.kind === 'message' && blocked) return { ...blocked, id: request.id };
      const ack = this.#attempt(request, device);
      if (request.kind === 'message' && ack.outcome === 'retry') blocked = ack;
      return ack;
    });
  }

  /** Takes these messages out of the queue. */
  withdraw(messages: readonly string[]): void {
    const queue = without(this.#transcript.status.queue, messages);
    if (queue.length === this.#transcript.status.queue.length) return;
    this.#transcript.set({ queue, held: this.#transcript.status.held && queue.length > 0 });
  }

  #attempt(request: ControlRequest, device: Device): Ack {
    try {
      return { type: 'ack', id: request.id, outcome: this.#once(request, device) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // A stop has to end the tools even when it cannot be written down.
      if (request.kind === 'stop' && request.turn === this.#transcript.status.turn?.id) this.#turns.interrupt(error);
      return refused(request.id, error);
    }
  }

  #once(request: ControlRequest, device: Device): string {
    const digest = hashOf(toBytes(JSON.stringify(request)));
    const used = this.#ledger.used(request.id);
    if (used?.digest && used.digest !== digest) throw refusals.idReused();
    if (used) return used.outcome;
    if (request.kind === 'message') this.#check(request);
    return this.#transcript.commit(() => {
      const outcome = this.#act(request, device);
      this.#ledger.use(request.id, digest, outcome);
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
        this.withdraw(request.messages);
        break;
      case 'answer':
        this.#turns.answer(request.question, { choice: request.choice, device });
        break;
      case 'stop':
        this.#turns.stop(request.turn);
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
    const { id, text, steer, task, replaces = [], source = [] } = request;
    const transcript = this.#transcript;
    if (!this.#retire(replaces)) return 'late';
    if (source.some((span) => this.#ledger.wasSent(span))) return 'repeat';
    for (const span of source) this.#ledger.markSent(span);
    const files = request.files?.map((attachment) => this.#locate(attachment, device));
    const message: Queued = { id, device, body: transcript.clip(text, PREVIEW_LENGTH), files, steer, task };
    transcript.set({ queue: enqueue(transcript.status.queue, message, replaces) });
    // A new message is a person going on. An edit may be one of several made while the queue is held.
    if (transcript.status.held && replaces.length === 0) transcript.set({ held: false });
    return 'done';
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
