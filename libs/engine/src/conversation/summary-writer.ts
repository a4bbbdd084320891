// Keeps a conversation's stored summary in step with its transcript, in the same transactions (M1).
import { countProgress, describeQuestion, type Entry, getActivity, type Status } from '@belay/conversation';
import type { Clock } from '@belay/wire';
import { describeCheckout } from '@belay/workspace';
import type { ConversationStore } from '../store/conversation-store.ts';
import { toOneLine } from './one-line.ts';

const DOING_LENGTH = 160;

interface ReadableTranscript {
  readonly status: Status;
  since(id: number): Entry[];
}

export class SummaryWriter {
  readonly #store: ConversationStore;
  readonly #clock: Clock;
  // These two only save reading the transcript. A restart loses them, and a failed commit does not undo them.
  /** What each open call does, by its entry's id. */
  readonly #calls = new Map<number, string>();
  /** The id of the latest reply. */
  #reply = 0;
  #written: Status | undefined;

  constructor(store: ConversationStore, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  noteEntry(entry: Entry): void {
    if (entry.kind === 'call') this.#calls.set(entry.id, describeCall(entry));
    else if (entry.kind === 'result') this.#calls.delete(entry.call);
    else if (entry.kind === 'reply' && !entry.thought) this.#reply = entry.continues ?? entry.id;
  }

  /** Call at the end of each commit. Streamed text leaves the status as it is, and so costs nothing here. */
  write(transcript: ReadableTranscript): void {
    const { status } = transcript;
    if (status === this.#written) return;
    const { turn, questions, lastTurn, lines, usage, plan, moved } = status;
    this.#store.updateSummary(getActivity(status), (before, wasSame) => ({
      since: wasSame ? before.since : this.#clock.now(),
      doing: this.#describeWork(transcript) ?? this.#describeEnding(transcript, before.turn?.id) ?? before.doing,
      turn: turn && { id: turn.id, at: turn.at },
      question: questions[0],
      outcome: lastTurn?.outcome,
      isUnseen: lastTurn?.isUnseen || undefined,
      checkout: turn?.id === before.turn?.id ? before.checkout : describeCheckout(this.#store.workspace),
      lines,
      progress: plan && plan.turn === (turn ?? lastTurn)?.id ? countProgress(plan.steps) : undefined,
      cost: usage?.cost || undefined,
      moved,
      hasArrived: status.arrived && !status.moved ? true : undefined,
    }));
    this.#written = status;
  }

  #describeWork(transcript: ReadableTranscript): string | undefined {
    const { status } = transcript;
    const { turn, calls, questions } = status;
    if (status.moved) return toLine(`moved to ${status.moved.machine}`);
    const [question] = questions;
    if (question && getActivity(status) === 'waiting') return toLine(describeQuestion(question));
    if (!turn) return undefined;
    if (turn.stopping) return 'stopping';
    const call = calls.findLast(({ started }) => started) ?? calls[0];
    if (turn.task) return turn.gist;
    const step = status.plan?.turn === turn.id && status.plan.steps.find(({ state }) => state === 'running');
    if (!call) return step ? toLine(step.text) : 'thinking';
    return this.#calls.get(call.entry) ?? transcript.since(call.entry).filter(isCall).map(describeCall)[0];
  }

  /** Describes how this turn ended. Undefined if there was none, or if it was a task that went well. */
  #describeEnding(transcript: ReadableTranscript, turn: number | undefined): string | undefined {
    if (turn === undefined) return undefined;
    const recent = transcript.since(Math.max(turn, this.#reply));
    const isEnough = this.#reply <= turn || findLastReply(recent) !== undefined;
    const entries = isEnough ? recent : transcript.since(turn);
    const end = entries.findLast((entry) => entry.kind === 'end');
    if (end && end.outcome !== 'done') return toLine(end.sentence ?? end.outcome);
    if (transcript.status.lastTurn?.id !== turn) return undefined;
    return toLine(findLastReply(entries) ?? '');
  }
}

const isCall = (entry: Entry): entry is Entry<'call'> => entry.kind === 'call';
const describeCall = ({ tool, subject }: Entry<'call'>): string => toLine(`${tool}: ${subject.text}`);

/** Joins the pieces of the last reply. Undefined unless the first of them is among these entries. */
function findLastReply(entries: readonly Entry[]): string | undefined {
  const pieces = entries.filter((entry) => entry.kind === 'reply').filter(({ thought }) => !thought);
  const first = pieces.at(-1)?.continues ?? pieces.at(-1)?.id;
  const start = pieces.findIndex(({ id }) => id === first);
  return start < 0
    ? undefined
    : pieces
        .slice(start)
        .map(({ text }) => text)
        .join('');
}

const toLine = (text: string): string => toOneLine(text, DOING_LENGTH);
