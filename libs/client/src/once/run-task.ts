// Runs one task, such as /apply, in a conversation from the command line, and lets the caller answer its question.
import { type Entry, listBlockingQuestions, type QuestionEntry, type Task } from '@belay/conversation';
import { moveRefusals, refusals } from '@belay/wire';
import { MemoryDeviceStore } from '../device/device-store.ts';
import { Window } from '../window/window.ts';
import type { WindowOptions } from '../window/window-options.ts';

interface TaskOptions extends Omit<WindowOptions, 'store'> {
  readonly task: Task;
  /** The message that stands for the task in the transcript. The default is its slash command. */
  readonly text?: string;
  /** Stops the task. */
  readonly signal: AbortSignal;
  /** `answered` aborts if another window answers first. */
  confirm(question: { readonly title: string; readonly diff: string }, answered: AbortSignal): Promise<boolean>;
  notice(sentence: string): void;
}

interface TaskResult {
  readonly outcome: 'done' | 'denied' | 'stopped' | 'failed';
  readonly sentence?: string;
}

export async function runTask(options: TaskOptions): Promise<TaskResult> {
  const { task, signal, confirm, notice } = options;
  /** The entries since the window opened, by id, since a reconnection may send one again. */
  const entries = new Map<number, Entry>();
  let rejection: string | undefined;
  const window = new Window(
    { ...options, store: new MemoryDeviceStore(), needsEveryEntry: true },
    {
      opened: (session) =>
        void session.subscribe({
          reset: (all) => all.map((entry) => entries.set(entry.id, entry)),
          entry: (entry) => entries.set(entry.id, entry),
          rejected: ({ kind }, { sentence }) => {
            if (kind === 'message') rejection = sentence;
          },
        }),
    },
  );
  let message: string | undefined;
  signal.addEventListener('abort', () =>
    message ? void window.session.stop() : window.engine.close(refusals.interrupted()),
  );
  try {
    const session = await window.open();
    const { turn, queue, moved } = session.status;
    if (moved) throw moveRefusals.moved(session.replica.about.conversation, moved.machine);
    // The task would have to wait, and would resume a queue that the user has paused.
    if (turn || queue.length > 0)
      throw refusals.busy(session.replica.about.conversation, turn ? 'a turn' : 'queued messages');
    message = (await session.send({ text: options.text ?? `/${task.name} ${task.argument}`.trim(), task })).id;
    const listOwn = (): Entry[] => {
      const all = [...entries.values()];
      const start = all.findIndex((entry) => entry.kind === 'message' && entry.message === message);
      const end = all.findIndex(({ kind }, at) => at > start && kind === 'end');
      return start < 0 ? [] : all.slice(start, end < 0 ? undefined : end + 1);
    };
    const asked = new Set<number>();
    const findQuestion = (): QuestionEntry | undefined =>
      listBlockingQuestions(session.status).find(({ id }) => !asked.has(id) && listOwn().some((own) => own.id === id));
    for (;;) {
      await window.until(() => rejection !== undefined || listOwn().at(-1)?.kind === 'end' || !!findQuestion());
      const question = findQuestion();
      if (!question) break;
      asked.add(question.id);
      const answered = new AbortController();
      const isClosed = (): boolean => !session.status.questions.some(({ id }) => id === question.id);
      const abort = (): void => answered.abort();
      window.until(isClosed).then(abort, abort);
      const diff = question.diff ? await session.blobs.fullText(question.diff) : '';
      const isAllowed = await confirm({ title: question.title, diff }, answered.signal);
      if (!isClosed()) await session.answer(question.id, isAllowed ? 'allow' : 'deny');
    }
    for (const entry of listOwn()) if (entry.kind === 'notice') notice(entry.sentence);
    return rejection === undefined ? toResult(listOwn()) : { outcome: 'failed', sentence: rejection };
  } finally {
    await window.close();
  }
}

function toResult(entries: readonly Entry[]): TaskResult {
  const end = entries.find((entry) => entry.kind === 'end');
  if (end && end.outcome !== 'done') return { outcome: end.outcome, sentence: end.sentence };
  if (entries.some((entry) => entry.kind === 'answer' && entry.choice === 'deny')) return { outcome: 'denied' };
  const failure = entries.find((entry): entry is Entry<'result'> => entry.kind === 'result' && entry.status !== 'ok');
  return failure ? { outcome: 'failed', sentence: failure.output.text || undefined } : { outcome: 'done' };
}
