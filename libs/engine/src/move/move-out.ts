// One attempt at the source. It sends ahead what will not change, pauses, sends the rest, and commits (M2).
import { toBytes } from '@belay/conversation';
import {
  Alarm,
  type Forwarding,
  MOVE_LEASE_MS,
  type MoveTargetMessage,
  moveRefusals,
  moveTargetMessages,
  Refusal,
  type Request,
  refusals,
} from '@belay/wire';
import { bytesToHex } from '@noble/hashes/utils.js';
import type { Conversation } from '../conversation/conversation.ts';
import { findMovable, type MoveContext, readLanding } from './context.ts';
import { commitDeparture, describeVersion } from './departure.ts';
import { PartLister } from './list-parts.ts';
import { removePacks } from './pack-folders.ts';
import { WorkspacePacker } from './pack-workspace.ts';
import { hashBytes } from './part-formats.ts';
import { pauseConversation, resumeConversation } from './pause-conversation.ts';
import { type Receiver, sendParts } from './send-parts.ts';

const JOB_ENDING = 'was stopped, because the conversation moved';
const SECRET_BYTES = 32;

export async function moveOut(context: MoveContext, request: Request<'move-out'>): Promise<void> {
  const { conversations, moves, caller, stream, outside, home, log } = context;
  const summary = findMovable(context, request.conversation);
  const { id } = summary;
  const conversation = conversations.get(summary);
  const forwarding =
    summary.moved ??
    (await moves.run(id, { move: request.move, caller, stream }, () => attempt(context, request, conversation)));
  stream.send({ type: 'moved', conversation: id, forwarding });
  Promise.all([conversation.jobs.stopAll(JOB_ENDING), outside?.release(id), removePacks(home, id)]).catch(log);
}

async function attempt(
  context: MoveContext,
  { move, target, ...request }: Request<'move-out'>,
  conversation: Conversation,
): Promise<Forwarding> {
  const { store, conversations, clock, home, stream } = context;
  const { id } = conversation.store;
  const isLoaded = (): boolean => conversations.all().includes(conversation);
  const assertUsable = (): void => {
    if (!store.find(id)) throw refusals.removed(id);
    if (!stream.open || !isLoaded()) throw refusals.closed();
  };
  const landing = readLanding(request.landing);
  const answers = new TargetAnswers(context);
  const lister = new PartLister(store, store.getByPrefix(id), home.root);
  const packer = new WorkspacePacker(context, conversation, landing, lister, answers.ended);
  const secret = bytesToHex(crypto.getRandomValues(new Uint8Array(SECRET_BYTES)));
  stream.markBulk();
  try {
    await sendParts(packer.listAhead(), false, answers);
    await sendParts(lister.list(false), false, answers);
    assertUsable();
    await pauseConversation(conversation, clock, stream);
    assertUsable();
    stream.send({ type: 'move-paused' });
    const version = describeVersion(store, conversation);
    await sendParts(lister.list(true), true, answers);
    await sendParts(packer.listRest(), true, answers);
    stream.send({ type: 'move-sealed', lock: hashBytes(toBytes(secret)) });
    const { workspace } = await answers.next('move-staged');
    assertUsable();
    if (describeVersion(store, conversation) !== version) throw moveRefusals.changed();
    const forwarding = { ...target, move, at: clock.now(), workspace, secret };
    commitDeparture(store, conversation, forwarding);
    context.guests.recheck();
    return forwarding;
  } catch (cause) {
    // A removal deletes the rows and files that are being sent, so reading one may be the first sign of it.
    const error = store.find(id) ? cause : refusals.removed(id);
    // After a failure that the mover retries, the next attempt resumes sending these packs.
    if (!(error instanceof Refusal) || error.final) await removePacks(home, id);
    throw error;
  } finally {
    answers.close();
    if (isLoaded()) resumeConversation(conversation);
  }
}

/** Reads the stream all the time, so that the lease is renewed, or ends, whatever the attempt is waiting for. */
class TargetAnswers implements Receiver {
  readonly stream: MoveContext['stream'];
  readonly #ended = new AbortController();
  readonly ended: AbortSignal = this.#ended.signal;
  readonly #lease: Alarm;
  #next: Promise<MoveTargetMessage>;

  constructor({ stream, clock }: MoveContext) {
    this.stream = stream;
    this.#lease = new Alarm(clock, () => stream.end(moveRefusals.leaseOver()));
    this.#next = this.#readAhead();
  }

  async next<Type extends MoveTargetMessage['type']>(type: Type): Promise<Extract<MoveTargetMessage, { type: Type }>> {
    const message = await this.#next;
    if (message.type !== type) throw refusals.garbled('an answer out of place');
    this.#next = this.#readAhead();
    return message as Extract<MoveTargetMessage, { type: Type }>;
  }

  async readOffsets(): Promise<readonly number[]> {
    return (await this.next('move-want')).offsets;
  }

  close(): void {
    this.#lease.clear();
  }

  #readAhead(): Promise<MoveTargetMessage> {
    const next = this.#read();
    // It is awaited later, or never if the attempt has ended for another reason.
    next.catch((why: unknown) => this.#ended.abort(why));
    return next;
  }

  async #read(): Promise<MoveTargetMessage> {
    for (;;) {
      this.#lease.set(MOVE_LEASE_MS);
      const message = await this.stream.next(moveTargetMessages);
      if (!message) throw refusals.closed();
      if (message !== 'unknown' && message.type !== 'move-alive') return message;
    }
  }
}
