// Formats a turn for `--once`: the reply as it streams, and a separate remark for every other event.
import { ASK_TOOL, type Entry, PLAN_LIST_TOOL } from '@belay/conversation';
import { sanitize, sanitizeLine } from '../text/sanitize.ts';
import { truncate } from '../text/status-line.ts';
import { formatTitledForm } from './typed-answers.ts';

const SUBJECT_LENGTH = 60;

interface TurnReportOutput {
  /** Receives the reply as it streams. If this is absent, the reply is only collected. */
  reply?(piece: string): void;
  remark(text: string): void;
}

interface ReportedCall {
  readonly tool: string;
  readonly subject: string;
  status: string;
}

/** A subject of several lines goes under its heading, with a mark that tells its lines from remarks. */
export function formatSubject(heading: string, subject: string): string {
  const lines = sanitize(subject).trim().split('\n');
  if (lines.length === 1) return `${heading} ${sanitizeLine(subject)}`;
  return [heading, ...lines.map((line) => `  │ ${line}`.trimEnd())].join('\n');
}

export class TurnReport {
  readonly #output: TurnReportOutput;
  readonly #calls = new Map<number, ReportedCall>();
  readonly #replies = new Map<number, string>();
  #midLine = false;
  /** The call that the last remark was about. */
  #lastCall: number | undefined;

  constructor(output: TurnReportOutput) {
    this.#output = output;
  }

  get reply(): string {
    return [...this.#replies.values()].join('\n\n');
  }

  get calls(): ReportedCall[] {
    return [...this.#calls.values()];
  }

  add(entry: Entry, fresh: string): void {
    switch (entry.kind) {
      case 'reply':
        if (!entry.thought) this.#appendReply(entry.continues ?? entry.id, fresh);
        break;
      case 'cut':
        this.#remark('(the reply was cut off here)');
        break;
      case 'notice':
        this.#remark(entry.sentence);
        break;
      case 'plan':
        this.#remark(entry.steps.map(({ state, text }) => `${state}: ${sanitizeLine(text)}`).join('\n'));
        break;
      case 'call':
        this.#calls.set(entry.id, { tool: entry.tool, subject: entry.subject.text, status: 'waiting' });
        // The plan or the questions are printed instead.
        if (entry.tool !== PLAN_LIST_TOOL && entry.tool !== ASK_TOOL)
          this.#remark(formatSubject(`${entry.tool}:`, entry.subject.text), entry.id);
        break;
      case 'question':
        this.#remarkOnQuestion(entry);
        break;
      case 'answer':
        this.#remarkOnCall(entry.call, entry.values ? 'answered' : entry.choice);
        break;
      case 'result':
        this.#finishCall(entry);
    }
  }

  endLine(): void {
    if (this.#midLine) this.#output.reply?.('\n');
    this.#midLine = false;
  }

  #appendReply(reply: number, text: string): void {
    if (!this.#replies.has(reply) && this.#replies.size > 0) {
      this.endLine();
      this.#output.reply?.('\n');
    }
    this.#replies.set(reply, (this.#replies.get(reply) ?? '') + text);
    this.#output.reply?.(sanitize(text));
    if (text) this.#midLine = !text.endsWith('\n');
  }

  #remarkOnQuestion({ call, title, subject, reason, fields, relays, byHand }: Entry<'question'>): void {
    if (fields) this.#remark(formatTitledForm(title, fields));
    // A sub-agent's calls are not among the remarks, so its question says what it is about.
    else this.#remarkOnCall(call, relays === undefined ? title : formatSubject(sanitizeLine(title), subject.text));
    // The run ends at such a question, so it says what went wrong.
    if (byHand && reason) this.#remark(`  ${sanitizeLine(reason)}`, this.#lastCall);
  }

  #finishCall({ call: id, status, summary }: Entry<'result'>): void {
    const call = this.#calls.get(id);
    if (call) call.status = status;
    if (status !== 'ok') this.#remarkOnCall(id, summary ? `${status}: ${sanitizeLine(summary)}` : status);
  }

  /** Calls can run in parallel, so a remark names its call unless it is printed directly under that call. */
  #remarkOnCall(id: number, text: string): void {
    const call = this.#lastCall === id ? undefined : this.#calls.get(id);
    if (call) this.#remark(`  ${text} (${call.tool}: ${truncate(sanitizeLine(call.subject), SUBJECT_LENGTH)})`);
    else this.#remark(`  ${text}`, id);
  }

  #remark(text: string, about?: number): void {
    this.endLine();
    this.#output.remark(text);
    this.#lastCall = about;
  }
}
