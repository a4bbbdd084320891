// The life of a tool call in the transcript: shown, perhaps asked about, started, and closed with one result.
import type { Action, ToolCall, ToolResult } from '@belay/agent';
import { type Choice, type Device, hashOf, type OpenCall, toBytes } from '@belay/conversation';
import type { Verdict } from '@belay/guard';
import type { Transcript } from '../conversation/transcript.ts';
import type { Ledger } from '../store/ledger.ts';

const DENIED: ToolResult = { status: 'denied', text: 'The person denied this call, so it did not run.' };
const NOT_RUN: ToolResult = { status: 'stopped', text: 'The turn ended before this call ran.' };
const CHANGED: ToolResult = {
  status: 'failed',
  text: 'The file changed while the question waited, so this call did not run. Read it again.',
};
const UNKNOWN: ToolResult = {
  status: 'unknown',
  text: 'This call was interrupted, and its outcome is unknown: it may have run in part, in full or not at all.',
};

export type Judge = (action: Action, grants: readonly string[]) => Verdict;

export class Calls {
  readonly #transcript: Transcript;
  readonly #ledger: Ledger;
  readonly #judge: Judge;

  constructor(transcript: Transcript, ledger: Ledger, judge: Judge) {
    this.#transcript = transcript;
    this.#ledger = ledger;
    this.#judge = judge;
  }

  find(id: string): OpenCall | undefined {
    return this.#transcript.status.calls.find((call) => call.id === id);
  }

  isAsking({ entry }: OpenCall): boolean {
    return this.#transcript.status.questions.some((question) => question.call === entry);
  }

  /** Shows the call, with a question if the guard wants one. Otherwise it counts as started from here. */
  open({ id, tool, subject, action }: ToolCall): OpenCall {
    const transcript = this.#transcript;
    const verdict = this.#judge(action, this.#ledger.grants());
    return transcript.commit(() => {
      const diff = action.kind === 'write' ? transcript.clip(action.diff) : undefined;
      const entry = transcript.append({ kind: 'call', tool, subject: transcript.clip(subject), diff }).id;
      const call: OpenCall = { entry, id, action: digestOf(action), started: verdict.decision === 'allow' };
      transcript.set({ calls: [...transcript.status.calls, call] });
      if (verdict.decision === 'ask') {
        const { title, always } = verdict;
        const about = { form: 'permission', call: entry, tool, title, diff, always };
        const question = transcript.append({ kind: 'question', ...about, subject: transcript.clip(verdict.subject) });
        transcript.set({ questions: [...transcript.status.questions, question] });
      }
      return call;
    });
  }

  /** The first answer wins. Returns whether this was it. */
  answer(id: number, choice: Choice, device: Device): boolean {
    const transcript = this.#transcript;
    const { questions, calls } = transcript.status;
    const question = questions.find((each) => each.id === id);
    const call = calls.find((each) => each.entry === question?.call);
    if (!question || !call) return false;
    transcript.commit(() => {
      transcript.append({ kind: 'answer', question: id, call: call.entry, choice, device });
      transcript.set({ questions: questions.filter((each) => each !== question) });
      if (choice === 'always') for (const rule of question.always?.grants ?? []) this.#ledger.grant(rule);
      if (choice === 'deny') this.close(call, DENIED);
    });
    return true;
  }

  /** An answer is to what was shown. After a restart the same call may come to something else. */
  closeIfChanged({ id, action }: ToolCall): void {
    const call = this.find(id);
    if (call && !call.started && call.action !== digestOf(action)) this.close(call, CHANGED);
  }

  start({ entry }: OpenCall): void {
    const { calls } = this.#transcript.status;
    this.#transcript.set({ calls: calls.map((call) => (call.entry === entry ? { ...call, started: true } : call)) });
  }

  /** The person and the model get the result in one transaction. */
  close({ entry, id }: OpenCall, result: ToolResult): void {
    const transcript = this.#transcript;
    transcript.commit(() => {
      const { status, summary, text } = result;
      const { calls, questions } = transcript.status;
      transcript.append({ kind: 'result', call: entry, status, summary, output: transcript.clip(text) });
      transcript.set({ calls: calls.filter((call) => call.entry !== entry) });
      if (questions.length > 0) transcript.set({ questions: questions.filter((question) => question.call !== entry) });
      this.#ledger.remember({ kind: 'result', call: id, result });
      this.#ledger.forgetProcesses(id);
    });
  }

  /** Nobody is running these any more, and nobody knows how far they got. */
  closeStarted(): void {
    for (const call of this.#transcript.status.calls) if (call.started) this.close(call, UNKNOWN);
  }

  closeUnstarted(): void {
    for (const call of this.#transcript.status.calls) if (!call.started) this.close(call, NOT_RUN);
  }
}

const digestOf = (action: Action): string => hashOf(toBytes(JSON.stringify(action)));
