// `belay chat --once`: the reply on stdout as it streams, and everything else on stderr.
import { type Greeting, inert, inertLine, type OnceOptions, once } from '@belay/client';
import type { Entry } from '@belay/conversation';
import type { Home } from '@belay/home';
import { final } from '@belay/wire';
import { printJson, remark } from '../output.ts';
import { tidy } from '../visit.ts';

const EXIT_STATUS = { done: 0, stopped: 1, failed: 1, question: 3 } as const;

type Options = Omit<OnceOptions, 'text' | 'yes' | 'signal' | 'entry' | 'remark'>;

export async function chatOnce(
  home: Home,
  options: Options,
  text: string,
  { yes = false, json = false }: { readonly yes?: boolean; readonly json?: boolean },
): Promise<number> {
  if (text.trim() === '' && !options.attach?.length)
    throw final('usage', 'The message is empty: give --once some text, or - to read it from stdin.');
  const abort = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => abort.abort());
  process.stdout.on('error', () => abort.abort());

  const report = new Report(json ? undefined : (piece) => process.stdout.write(inert(piece)));
  const entry = (each: Entry, fresh: string): void => report.add(each, fresh);
  const connected = (greeting: Greeting): void => void tidy(home, greeting);
  const result = await once({ ...options, connected, text, yes, signal: abort.signal, entry, remark }).finally(() =>
    report.endLine(),
  );
  if (json) printJson({ ...result, reply: report.reply, calls: [...report.calls.values()] });
  if (result.outcome !== 'done') remark(result.sentence ?? 'The turn was stopped from another window.');
  return EXIT_STATUS[result.outcome];
}

class Report {
  readonly calls = new Map<number, { readonly tool: string; readonly subject: string; status: string }>();
  readonly #write: ((text: string) => void) | undefined;
  readonly #replies = new Map<number, string>();
  #midLine = false;

  constructor(write: ((text: string) => void) | undefined) {
    this.#write = write;
  }

  get reply(): string {
    return [...this.#replies.values()].join('\n\n');
  }

  add(entry: Entry, fresh: string): void {
    if (entry.kind === 'reply' && !entry.thought) this.#say(entry.continues ?? entry.id, fresh);
    else if (entry.kind === 'cut') this.#remark('(the reply was cut off here)');
    else if (entry.kind === 'notice') this.#remark(entry.sentence);
    else if (entry.kind === 'plan')
      this.#remark(entry.steps.map(({ state, text }) => `${state}: ${inertLine(text)}`).join('\n'));
    else if (entry.kind === 'question') this.#remark(`  ${entry.title}`);
    else if (entry.kind === 'answer') this.#remark(`  ${entry.choice}`);
    else if (entry.kind === 'call') {
      this.calls.set(entry.id, { tool: entry.tool, subject: entry.subject.text, status: 'waiting' });
      this.#remark(`${entry.tool}: ${inertLine(entry.subject.text)}`);
    } else if (entry.kind === 'result') {
      const call = this.calls.get(entry.call);
      if (call) call.status = entry.status;
      if (entry.status !== 'ok')
        this.#remark(`  ${entry.status}${entry.summary ? `: ${inertLine(entry.summary)}` : ''}`);
    }
  }

  endLine(): void {
    if (this.#midLine) this.#write?.('\n');
    this.#midLine = false;
  }

  #say(reply: number, text: string): void {
    if (!this.#replies.has(reply) && this.#replies.size > 0) {
      this.endLine();
      this.#write?.('\n');
    }
    this.#replies.set(reply, (this.#replies.get(reply) ?? '') + text);
    this.#write?.(text);
    if (text) this.#midLine = !text.endsWith('\n');
  }

  #remark(text: string): void {
    this.endLine();
    remark(text);
  }
}
