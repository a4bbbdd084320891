// The life of a tool call in the transcript: shown, perhaps asked about, started, and closed with one result.
import type { ToolCall, ToolResult } from '@belay/agent';
import { LOST, NOT_RUN, UNKNOWN } from '@belay/agent/unfinished';
import { type Clip, hashOf, type OpenCall, toBytes } from '@belay/conversation';
import { type Answer, type Policy, type Question, type Ruling, sentenceFor } from '@belay/guard';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';
import type { Sentry } from './sentry.ts';

/** Stands for the device in the answer to a question that timed out. */
const NOBODY = { id: '', name: 'the time-out' };
const CHANGED: ToolResult = {
  status: 'failed',
  text: 'The file changed while the question waited, so this call did not run. Read it again.',
};

export class Calls {
  readonly #transcript: Transcript;
  readonly #ledger: Ledger;
  readonly #sentry: Sentry;
  readonly #failed: (error: unknown) => void;

  constructor(transcript: Transcript, ledger: Ledger, sentry: Sentry, failed: (error: unknown) => void) {
    this.#transcript = transcript;
    this.#ledger = ledger;
    this.#sentry = sentry;
    this.#failed = failed;
  }

  find(id: string): OpenCall | undefined {
    return this.#transcript.status.calls.find((call) => call.id === id);
  }

  isAsking({ entry }: OpenCall): boolean {
    return this.#transcript.status.questions.some((question) => question.call === entry);
  }

  /** Puts a call to the guard, for the first time or after its answer. It is then started, closed or asked about. */
  submit(call: ToolCall, policies: readonly Policy[]): Ruling {
    const ruling = this.#sentry.decide(call, policies);
    this.#transcript.commit(() => {
      const open = this.find(call.id) ?? this.#show(call);
      if (ruling.decision === 'ask') this.#ask(call, open, ruling);
      else if (ruling.decision === 'allow') this.#mark(open, true);
      else this.close(open, { status: 'denied', text: ruling.sentence, summary: ruling.rule });
    });
    return ruling;
  }

  /** Shows a call that the guard has not seen. */
  showUnasked(call: ToolCall): void {
    if (!this.find(call.id)) this.#transcript.commit(() => this.#mark(this.#show(call), true));
  }

  /** The first answer wins. Returns whether this was it. */
  answer(id: number, answer: Answer): boolean {
    const transcript = this.#transcript;
    const { questions, calls } = transcript.status;
    const question = questions.find((each) => each.id === id);
    const call = calls.find((each) => each.entry === question?.call);
    if (!question || !call) return false;
    const { choice, device } = answer;
    this.#sentry.answer(call.id, answer);
    transcript.commit(() => {
      transcript.append({ kind: 'answer', question: id, call: call.entry, choice, device: device ?? NOBODY });
      transcript.set({ questions: questions.filter((each) => each !== question) });
      if (choice === 'always') for (const rule of question.always?.grants ?? []) this.#ledger.grant(rule);
      if (choice !== 'deny') return;
      const summary = device ? undefined : 'nobody answered in time';
      this.close(call, { status: 'denied', text: sentenceFor(answer, question.rule ?? ''), summary });
    });
    return true;
  }

  /** An answer is to what was shown. After a restart the same call may come to something else. */
  closeIfChanged(now: ToolCall): void {
    const call = this.find(now.id);
    if (call && !call.started && call.action !== digestOf(now)) this.close(call, CHANGED);
  }

  /** The person and the model get the result in one transaction. */
  close({ entry, id }: OpenCall, result: ToolResult): void {
    const transcript = this.#transcript;
    transcript.commit(() => {
      const { status, summary, text, shown = text } = result;
      const { calls, questions } = transcript.status;
      transcript.append({ kind: 'result', call: entry, status, summary, output: transcript.clipMiddle(shown) });
      transcript.set({ calls: calls.filter((call) => call.entry !== entry) });
      if (questions.length > 0) transcript.set({ questions: questions.filter((question) => question.call !== entry) });
      this.#ledger.remember({ kind: 'result', call: id, result });
      this.#ledger.forgetProcesses(id);
      this.settle(false);
    });
  }

  /** Has the guard make its receipts, once the current commit is safe. What it cannot store waits for next time. */
  settle(turnOver: boolean): void {
    this.#transcript.afterCommit(() => {
      try {
        this.#sentry.settle(
          this.#transcript.status.calls.map(({ id }) => id),
          turnOver,
        );
      } catch (error) {
        this.#failed(error);
      }
    });
  }

  /** Nobody is running these any more, and nobody knows how far they got. */
  closeStarted(): void {
    for (const call of this.#transcript.status.calls) if (call.started) this.close(call, UNKNOWN);
  }

  closeUnstarted(): void {
    for (const call of this.#transcript.status.calls) if (!call.started) this.close(call, NOT_RUN);
  }

  /** The outside agent that asked is gone, and no answer could reach it. */
  closeLost(): void {
    for (const call of this.#transcript.status.calls) if (!call.started) this.close(call, LOST);
  }

  #show(shown: ToolCall): OpenCall {
    const { id, tool, subject } = shown;
    const transcript = this.#transcript;
    const diff = this.#diffOf(shown);
    const entry = transcript.append({ kind: 'call', tool, subject: transcript.clip(subject), diff }).id;
    const call: OpenCall = { entry, id, action: digestOf(shown), started: false };
    transcript.set({ calls: [...transcript.status.calls, call] });
    return call;
  }

  #ask(call: ToolCall, open: OpenCall, ruling: Question): void {
    if (open.started) this.#mark(open, false);
    const transcript = this.#transcript;
    const { title, always, rule, byHand, timeout } = ruling;
    const shown = { tool: call.tool, title, subject: transcript.clip(ruling.subject), diff: this.#diffOf(call) };
    const about = { form: 'permission', call: open.entry, always, rule, byHand, timeout };
    transcript.set({
      questions: [...transcript.status.questions, transcript.append({ kind: 'question', ...about, ...shown })],
    });
  }

  #mark({ entry }: OpenCall, started: boolean): void {
    const { calls } = this.#transcript.status;
    this.#transcript.set({ calls: calls.map((call) => (call.entry === entry ? { ...call, started } : call)) });
  }

  #diffOf({ action, diff = action.kind === 'write' ? action.diff : undefined }: ToolCall): Clip | undefined {
    return diff ? this.#transcript.clip(diff) : undefined;
  }
}

const digestOf = ({ action, diff, ask, subject }: ToolCall): string =>
  hashOf(toBytes(JSON.stringify([action, diff, ask && subject])));
