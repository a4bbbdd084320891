// The surface with no person at it: sends one message, follows its turn to the end, and leaves nothing behind.
import { type Entry, fitsMessage, isCaptured, isHeldForEdit, newId } from '@belay/conversation';
import { refusals } from '@belay/wire';
import type { Audience } from './chat/audience.ts';
import { withCaptured } from './chat/tray.ts';
import { MemoryDeviceStore } from './device-store.ts';
import type { Greeting } from './link.ts';
import { Window, type WindowOptions } from './window.ts';

/** How long it waits, on its way out, for the engine to confirm a withdrawal or a stop. */
const FAREWELL_MS = 5_000;
const ENGINE_STUCK = ['engine-suspended', 'engine-frozen'];

export interface OnceOptions extends Omit<WindowOptions, 'shelf'> {
  readonly text: string;
  /** Answers its own turn's questions with allow. */
  readonly yes: boolean;
  readonly signal: AbortSignal;
  /** Each entry of its turn. One whose text grows comes again, and `fresh` is the part that is new. */
  entry(entry: Entry, fresh: string): void;
  /** Something that is not part of the turn, such as a lost link. */
  remark(sentence: string): void;
  /** For the device's own upkeep, since this surface has no shelf. */
  connected?(greeting: Greeting): void;
}

export interface OnceResult {
  readonly conversation: string;
  /** `question`: it met one that it could not answer. */
  readonly outcome: 'done' | 'stopped' | 'failed' | 'question';
  readonly sentence?: string;
}

type Ending = Omit<OnceResult, 'conversation'>;

const BLOCKED: Ending = {
  outcome: 'question',
  sentence:
    'An earlier turn is waiting on a question, so the message was not left: answer it in a window, or pass --new.',
};
const BY_HAND: Ending = {
  outcome: 'question',
  sentence: 'The turn is waiting on a question for a person, which --yes does not cover: answer it in a window.',
};
const ASKED: Ending = {
  outcome: 'question',
  sentence: 'The turn is waiting on a question: answer it in a window, or pass --yes next time.',
};
const HELD: Ending = {
  outcome: 'stopped',
  sentence: 'A stop held the queue, so the message was withdrawn: send it again.',
};
const EDITED: Ending = {
  outcome: 'stopped',
  sentence: 'An open edit holds the queue, so the message was withdrawn: finish the edit in a window, or pass --new.',
};
const TAKEN_OUT: Ending = {
  outcome: 'stopped',
  sentence: 'Another window withdrew or edited the message before it ran.',
};
const INTERRUPTED: Ending = {
  outcome: 'stopped',
  sentence: 'Interrupted, so the message was withdrawn or its turn stopped.',
};
const UNCONFIRMED: Ending = {
  outcome: 'failed',
  sentence: 'The engine did not confirm the withdrawal, so the message may still run: check in a window.',
};

export async function once(options: OnceOptions): Promise<OnceResult> {
  if (!fitsMessage(options.text)) throw refusals.messageTooLong();
  const errand = new Errand(options);
  try {
    const ending = await errand.run();
    const { conversation } = errand.window.chat.replica.about;
    if (ending.outcome === 'failed') await errand.removeIfFutile();
    return { ...ending, conversation };
  } finally {
    await errand.window.close();
  }
}

class Errand implements Audience {
  readonly typing = false;
  readonly gapless = true;
  readonly window: Window;
  readonly #options: OnceOptions;
  readonly #answered = new Set<number>();
  /** How much of each entry has been passed on. A power loss on the engine can reuse an id, but not a time. */
  readonly #passed = new Map<string, number>();
  #message: string | undefined;
  #turn: number | undefined;
  #ending: Ending | undefined;
  #trouble: string | undefined;
  #queued = false;
  #offline = false;
  #impatient = false;

  constructor(options: OnceOptions) {
    this.#options = options;
    this.window = new Window(
      { ...options, shelf: new MemoryDeviceStore() },
      { audience: () => this, changed: () => this.#watch() },
    );
  }

  async run(): Promise<Ending> {
    const { window } = this;
    const { text, signal, files } = this.#options;
    signal.addEventListener('abort', () =>
      this.#message ? window.changed() : window.link.close(refusals.interrupted()),
    );
    await window.open();
    const { chat, link } = window;
    if (link.greeting) this.#options.connected?.(link.greeting);
    if (chat.timeline.status.questions.length > 0) return BLOCKED;
    const id = newId();
    return withCaptured(chat.tray.chips, files, async (attached) => {
      this.#message = id;
      await chat.outbox.put({ id, kind: 'message', text, files: attached.length > 0 ? attached : undefined });
      const ending = await this.#follow(id);
      for (const { copy } of attached.filter(isCaptured)) files?.release(copy);
      return ending;
    });
  }

  /** A conversation that it made, only to find that no model is set, has nothing to come back to. */
  async removeIfFutile(): Promise<void> {
    const { chat, inquiries, madeIt } = this.window;
    const { agent, model } = chat.timeline.status;
    // Its message is the first entry, and the turn's end is the only other.
    const bare = this.#turn === 0 && this.#passed.size === 1;
    if (!madeIt || !bare || agent || model || chat.seat.others.length > 0) return;
    const request = { type: 'remove', conversation: chat.replica.about.conversation, force: false } as const;
    // The engine refuses if another message has come meanwhile, and the conversation then stays.
    await inquiries.one(request, 'removed').catch(() => {});
  }

  async #follow(message: string): Promise<Ending> {
    const { window } = this;
    const { signal } = this.#options;
    for (;;) {
      await window.until(() => this.#verdict() !== undefined);
      const verdict = this.#verdict() ?? INTERRUPTED;
      if (verdict === this.#ending || [ASKED, BY_HAND, TAKEN_OUT].includes(verdict)) return verdict;
      if (!(await this.#retreat(message))) return UNCONFIRMED;
      // It was taken just before the withdrawal came, so its turn is worth following after all.
      if (this.#turn === undefined || signal.aborted) return verdict;
    }
  }

  restart(entries: readonly Entry[]): void {
    for (const entry of entries) this.add(entry);
  }

  add(entry: Entry): void {
    if (entry.kind === 'message' && entry.message === this.#message) this.#turn = entry.id;
    if (this.#turn === undefined || entry.id <= this.#turn || this.#ending) return;
    const text = 'text' in entry ? entry.text : '';
    const key = `${entry.id} ${entry.at} ${entry.kind}`;
    const passed = this.#passed.get(key);
    if (passed !== undefined && passed >= text.length) return;
    this.#passed.set(key, text.length);
    this.#options.entry(entry, text.slice(passed));
    if (entry.kind === 'end') this.#ending = { outcome: entry.outcome, sentence: entry.sentence };
  }

  bounced(request: { readonly kind: string }, { sentence }: { readonly sentence?: string }): void {
    if (request.kind !== 'withdraw') this.#ending = { outcome: 'failed', sentence };
  }

  /** A script has nobody to wait for room, so a message that the engine puts off is refused. */
  trouble(sentence: string, request?: string): void {
    if (request !== undefined && request === this.#message) this.#ending = { outcome: 'failed', sentence };
    else if (sentence !== this.#trouble) this.#options.remark(sentence);
    this.#trouble = sentence;
  }

  /** How it would end now, or undefined while there is reason to wait. */
  #verdict(): Ending | undefined {
    const { timeline } = this.window.chat;
    const { questions, queue, held } = timeline.status;
    if (this.#ending) return this.#ending;
    if (this.#options.signal.aborted) return INTERRUPTED;
    if (!timeline.current) return undefined;
    if (this.#turn !== undefined) {
      if (questions.some(({ byHand, timeout }) => byHand && !timeout)) return BY_HAND;
      return questions.some(({ form, timeout }) => !timeout && (!this.#options.yes || form !== 'permission'))
        ? ASKED
        : undefined;
    }
    const queued = queue.some(({ id }) => id === this.#message);
    if (this.#queued && !queued) return TAKEN_OUT;
    this.#queued = queued;
    if (questions.length > 0) return BLOCKED;
    const [first] = queue;
    const behindEdit = first && first.id !== this.#message && isHeldForEdit(timeline.status, first.id);
    if (queued && behindEdit && !timeline.status.turn) return EDITED;
    return queued && held ? HELD : undefined;
  }

  /** Withdraws the message, or if interrupted stops its turn. False if the engine does not confirm it in time. */
  async #retreat(message: string): Promise<boolean> {
    const { window } = this;
    const { chat } = window;
    const { clock, signal } = this.#options;
    const delivered = (): boolean => this.#impatient || (chat.outbox.requests.length === 0 && chat.timeline.current);
    const cancel = clock.after(FAREWELL_MS, () => {
      this.#impatient = true;
      window.changed();
    });
    try {
      await chat.ask({ kind: 'withdraw', messages: [message] });
      await window.until(delivered);
      if (signal.aborted && this.#turn !== undefined) await chat.ask({ kind: 'stop', turn: this.#turn });
      await window.until(delivered);
      return !this.#impatient;
    } finally {
      cancel();
    }
  }

  #watch(): void {
    if (!this.#message) return;
    const { chat, link } = this.window;
    const offline = link.state.state === 'reconnecting';
    if (offline && !this.#offline) this.#options.remark(`reconnecting to ${chat.replica.about.machine}`);
    this.#offline = offline;
    // The network may recover by itself, but a frozen engine needs the person.
    const why = link.state.state === 'reconnecting' ? link.state.why : undefined;
    if (why && ENGINE_STUCK.includes(why.code)) this.trouble(why.message);
    const { turn, questions } = chat.timeline.status;
    if (!this.#options.yes || this.#turn === undefined || turn?.id !== this.#turn) return;
    for (const { id, form, byHand } of questions) {
      if (form !== 'permission' || byHand || this.#answered.has(id)) continue;
      this.#answered.add(id);
      void chat.ask({ kind: 'answer', question: id, choice: 'allow' });
    }
  }
}
