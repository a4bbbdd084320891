// Questions about access that a running command turns out to need, such as a host that it dials (X2). They belong to no
// call, so one stays open after its connection, its command and its turn have ended.
import type { ToolCall, Turn } from '@belay/agent';
import { NO_CALL, newId, type QuestionEntry, sortQuestions } from '@belay/conversation';
import type { Answer, Question } from '@belay/guard';
import type { Clock } from '@belay/wire';
import { type Access, describeAccess, parseGrant, toGrant } from '@belay/workspace';
import type { Transcript } from '../conversation/transcript.ts';
import type { ConversationStore } from '../store/conversation-store.ts';
import { nameAskers } from '../sub-agents/name-askers.ts';
import type { ConversationGuard } from '../turn/conversation-guard.ts';
import { TIMEOUT_DEVICE } from '../turn/tool-calls.ts';

/** A program that dials hosts without end must not bury the user in questions, or fill the audit log. */
const MAX_OPEN = 5;
const MAX_REFUSALS = 100;

interface AccessQuestionsOptions {
  readonly clock: Clock;
  readonly store: ConversationStore;
  readonly transcript: Transcript;
  readonly guard: ConversationGuard;
  /** A question with a time limit may have been asked. */
  checkTimeouts(): void;
  reportStoreFailure(error: unknown): void;
}

interface ForegroundCommand {
  readonly script: string;
  /** The title of the sub-agent that runs it, if any. */
  readonly subAgent?: string;
  /** Called if the user denies what it waits for, and says what to do instead. */
  overrule(): void;
}

export class AccessQuestions {
  readonly #options: AccessQuestionsOptions;
  /** Callbacks that resume the requests which are waiting, with the grant that each waits for. */
  readonly #waiters = new Map<() => void, string>();
  /** Why each grant was refused. The user is not asked again unless the model asks for it. */
  readonly #denied = new Map<string, string>();
  readonly #recorded = new Set<string>();
  /** What was blocked while each command ran. With several, which of them dialled is not known. */
  readonly #foreground = new Map<ForegroundCommand, Map<string, string>>();
  #turn: Turn['id'] | undefined;
  #waitedMs = 0;
  #waitingSince: number | undefined;

  constructor(options: AccessQuestionsOptions) {
    this.#options = options;
  }

  /** The total time during which a foreground command was waiting for an answer. */
  get waitedMs(): number {
    const now = this.#options.clock.now();
    return this.#waitedMs + now - (this.#waitingSince ?? now);
  }

  /** Call this as a command starts. The returned function lists, for the model, what was blocked meanwhile. */
  beginCommand(turn: Turn['id'], command: ForegroundCommand): () => string[] {
    // The model has no way to ask for these two kinds, so a denial of one lasts only for its turn.
    for (const grant of turn === this.#turn ? [] : this.#denied.keys())
      if (['local', 'unrecorded'].includes(parseGrant(grant)?.kind ?? '')) this.#denied.delete(grant);
    this.#turn = turn;
    const blocked = new Map<string, string>();
    this.#foreground.set(command, blocked);
    return () => {
      this.#foreground.delete(command);
      this.update();
      return [...blocked.values()].slice(0, MAX_OPEN * 2);
    };
  }

  /**
   * Resolves with why the access is refused, as it also is if `signal` aborts before the answer. Without a `reason`,
   * the question names the commands that may have dialled.
   */
  async request(access: Access, signal: AbortSignal, reason?: string): Promise<string | undefined> {
    const { guard, transcript } = this.#options;
    const grant = toGrant(access);
    const note = (why: string): string => {
      for (const blocked of this.#foreground.values())
        blocked.set(grant, `Not allowed to ${describeAccess(access)}. ${why}`);
      return why;
    };
    for (;;) {
      await guard.loadPolicies();
      const ruling = guard.evaluate(toCall(access));
      if (ruling.decision === 'allow') {
        for (const blocked of this.#foreground.values()) blocked.delete(grant);
        return undefined;
      }
      if (ruling.decision !== 'ask') return note(this.#recordDenial(access, ruling.sentence));
      const denial = this.#denied.get(grant);
      if (denial) return note(denial);
      const open = transcript.status.questions.filter((question) => question.access);
      if (!open.some((question) => question.access === grant)) {
        if (open.length >= MAX_OPEN && access.kind !== 'unrecorded') return note('Too many questions are open.');
        this.#ask(access, ruling, reason);
      }
      const unanswered = note('The person has been asked, and has not answered yet.');
      if (!signal.aborted) await this.#wait(grant, signal);
      if (signal.aborted) return unanswered;
    }
  }

  answer(question: QuestionEntry, answer: Answer): void {
    const { transcript, store, guard } = this.#options;
    const { access: grant = '', id } = question;
    const access = parseGrant(grant);
    const { choice, device } = answer;
    if (access) guard.record(toCall(access), answer);
    transcript.commit(() => {
      const sentence = `Commands may ${choice === 'deny' ? 'not ' : ''}${access ? describeAccess(access) : grant}.`;
      transcript.append({ kind: 'answer', question: id, call: NO_CALL, choice, device: device ?? TIMEOUT_DEVICE });
      transcript.append({
        kind: 'notice',
        tone: 'info',
        sentence: device ? sentence : `Nobody answered in time. ${sentence}`,
      });
      transcript.set({ questions: transcript.status.questions.filter((each) => each.id !== id) });
      if (choice !== 'deny') guard.addGrant(grant, choice === 'always' && question.always ? 'always' : 'conversation');
      if (question.optional && device)
        store.addHistory({ kind: 'aside', text: `The person has answered. ${sentence}` });
      transcript.afterCommit(() => {
        if (choice === 'deny') this.#denied.set(grant, device ? 'The person denied it.' : 'Nobody answered in time.');
        this.#wake(grant);
        const hasReason = choice === 'deny' && transcript.status.queue.some(({ isReason }) => isReason);
        const [only, other] = this.#foreground.keys();
        if (hasReason && !question.optional && access?.kind !== 'unrecorded' && !other) only?.overrule();
      });
    });
  }

  /** Grants access that was allowed with a call, and closes any question about it. */
  grant(access: Access): void {
    const { transcript, guard } = this.#options;
    const grant = toGrant(access);
    const { questions } = transcript.status;
    transcript.commit(() => {
      if (guard.evaluate(toCall(access)).decision === 'ask') guard.addGrant(grant, 'conversation');
      if (questions.some((each) => each.access === grant))
        transcript.set({ questions: questions.filter((each) => each.access !== grant) });
    });
    this.#denied.delete(grant);
    this.#wake(grant);
  }

  /** Marks which questions a foreground command is waiting for. Call this also when the conversation is loaded. */
  update(): void {
    const { transcript, clock, reportStoreFailure } = this.#options;
    const awaited = [...this.#waiters.values()].filter((grant) =>
      [...this.#foreground.values()].some((blocked) => blocked.has(grant)),
    );
    this.#waitedMs = this.waitedMs;
    this.#waitingSince = awaited.length > 0 ? clock.now() : undefined;
    const { questions } = transcript.status;
    const updated = questions.map((each) =>
      each.access ? { ...each, optional: !awaited.includes(each.access) } : each,
    );
    try {
      if (updated.some(({ optional }, index) => optional !== questions[index]?.optional))
        transcript.set({ questions: sortQuestions(updated) });
    } catch (error) {
      reportStoreFailure(error);
    }
  }

  #ask(access: Access, { title, subject, always, rule, timeout }: Question, reason: string | undefined): void {
    const { transcript, checkTimeouts } = this.#options;
    const about = {
      form: 'permission',
      call: NO_CALL,
      access: toGrant(access),
      optional: this.#foreground.size === 0,
      always,
      rule,
      timeout,
    };
    const commands = [...this.#foreground.keys()];
    const subAgents = commands.flatMap(({ subAgent }) => subAgent ?? []);
    transcript.commit(() => {
      const question = transcript.append({
        kind: 'question',
        ...about,
        tool: TOOL,
        title: subAgents.length > 0 ? nameAskers(subAgents, title) : title,
        reason: reason ?? describeDiallers(commands),
        subject: { text: subject },
      });
      transcript.set({ questions: sortQuestions([...transcript.status.questions, question]) });
    });
    checkTimeouts();
  }

  #wait(grant: string, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const resume = (): void => {
        signal.removeEventListener('abort', resume);
        this.#waiters.delete(resume);
        this.update();
        resolve();
      };
      signal.addEventListener('abort', resume);
      this.#waiters.set(resume, grant);
      this.update();
    });
  }

  #wake(grant: string): void {
    for (const [resume, awaited] of [...this.#waiters]) if (awaited === grant) resume();
  }

  #recordDenial(access: Access, sentence: string): string {
    const grant = toGrant(access);
    if (!this.#recorded.has(grant) && this.#recorded.size < MAX_REFUSALS) {
      this.#recorded.add(grant);
      this.#options.guard.record(toCall(access));
    }
    return sentence;
  }
}

function describeDiallers(commands: readonly ForegroundCommand[]): string {
  const scripts = commands.map(({ script }) => script.replace(/\s+/g, ' ').replace(/(?<=^.{100}).+/u, '…'));
  if (scripts.length === 0) return 'Dialled by a job.';
  return `Dialled while ${scripts.length === 1 ? 'this' : 'these'} ran: ${scripts.join(' · ')}`;
}

const TOOL = 'sandbox';

const toCall = (access: Access): ToolCall => ({
  id: `access_${newId()}`,
  tool: TOOL,
  subject: access.target,
  action: { kind: 'access', access: [access] },
});
