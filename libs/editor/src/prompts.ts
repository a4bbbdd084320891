// Handles an editor's prompts in one conversation: commands, typed answers and messages.
import type * as acp from '@agentclientprotocol/sdk';
import type { Window } from '@belay/client';
import {
  type HeadlessCommands,
  isCommand,
  type NewMessage,
  type OfferedCommand,
  selectFiles,
  type TurnEvent,
} from '@belay/client/headless';
import { type Entry, newId } from '@belay/conversation';
import { final, type Refusal } from '@belay/wire';
import { toCodeBlock } from './call-content.ts';
import type { Editor, EditorFiles } from './editor.ts';
import { PromptRun, type StopReason } from './prompt-run.ts';
import type { Questions } from './questions.ts';
import { PromptReader } from './read-prompt.ts';

/** These stand in for keys and for the live view of belay's own windows. */
const OWN_COMMANDS: readonly OfferedCommand[] = [
  { name: 'follow', description: 'follow the running turn here, and ask its open question again' },
  { name: 'stop', description: 'stop the running turn, whichever window started it' },
  { name: 'deny', description: 'deny or decline the open question' },
  { name: 'help', description: 'list the commands' },
];

const WAITS_FOR_CONNECTION = '> That is saved, and is sent when the connection is back.';

interface Parts {
  readonly window: Window;
  readonly editor: Editor;
  readonly commands: HeadlessCommands;
  readonly questions: Questions;
  readonly cwd: string;
  readonly files: EditorFiles;
  readonly closed: AbortSignal;
}

export class Prompts {
  readonly #parts: Parts;
  readonly #runs = new Set<PromptRun>();
  /** The messages that the editor shows already, since its user typed them. */
  readonly #sent = new Set<string>();
  #cancellations = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  get isWaiting(): boolean {
    return this.#runs.size > 0;
  }

  listCommands(): OfferedCommand[] {
    const others = this.#parts.commands.list().filter(({ name }) => !OWN_COMMANDS.some((own) => own.name === name));
    return [...OWN_COMMANDS, ...others];
  }

  async run(blocks: readonly acp.ContentBlock[]): Promise<StopReason> {
    const { cwd, files, window, editor, commands, questions } = this.#parts;
    const prompt = new PromptReader(cwd, files);
    const cancellations = this.#cancellations;
    try {
      // A stop that arrived after this message would pause the queue with the message in it.
      await Promise.allSettled([...this.#runs].filter((run) => run.isCancelled).map((run) => run.result));
      await prompt.read(blocks);
      questions.reopenRefused();
      const { typed, quoted, picked } = prompt;
      const hasContext = quoted !== '' || picked.length > 0;
      if (typed === '' && !hasContext) throw final('usage', 'The message is empty.');
      const own = OWN_COMMANDS.find(({ name }) => `/${name}` === typed.toLowerCase());
      if (own) return await this.#runOwn(own.name);
      const { message, output } = await commands.run(typed);
      if (output) editor.say(toCodeBlock(output));
      if (!message && window.session.unsent.length > 0 && !window.session.connection) editor.say(WAITS_FOR_CONNECTION);
      const takesContext = message && !message.task;
      if (hasContext && !takesContext)
        editor.say('> That command takes no files or selections, so they were left out.');
      if (!message) return 'end_turn';
      if (cancellations !== this.#cancellations) return 'cancelled';
      const selected = selectFiles(picked, window.session.context.machine);
      const whole = takesContext ? { text: message.text + quoted, files: selected } : message;
      // A custom command is never a form's answer.
      const rest = isCommand(typed) ? whole : await questions.takeMessage(whole);
      return await (rest ? this.#send(rest) : this.#follow());
    } finally {
      prompt.release();
    }
  }

  noteEntry(entry: Entry): void {
    if (entry.kind === 'message') for (const run of this.#runs) run.noteStart(entry.message, entry.turn ?? entry.id);
  }

  /** Whether the editor shows the message already. */
  isOwn({ message }: TurnEvent<'message'>): boolean {
    return this.#sent.delete(message);
  }

  /** Returns whether a prompt was waiting for this turn. */
  noteEnd(end: TurnEvent<'end'>): boolean {
    return [...this.#runs].filter((run) => run.noteEnd(end)).length > 0;
  }

  checkQueue(): void {
    for (const run of this.#runs) run.checkQueue();
  }

  /** Fails the prompt that sent this message, or with no message, every prompt. Returns whether there was one. */
  fail(why: Refusal, message?: string): boolean {
    const runs = [...this.#runs].filter((run) => message === undefined || run.message === message);
    for (const run of runs) run.fail(why);
    return runs.length > 0;
  }

  /** Gives up the waiting prompts, for another session to adopt. */
  takeRuns(): PromptRun[] {
    const runs = [...this.#runs];
    this.#runs.clear();
    return runs;
  }

  adopt(runs: readonly PromptRun[]): void {
    for (const run of runs) {
      run.moveTo(this.#parts.window, this.#parts.editor.say);
      if (run.message) this.#sent.add(run.message);
      // The request that began the run reports its failure.
      this.#wait(run).catch(() => {});
    }
  }

  release(reason: StopReason): void {
    for (const run of this.#runs) run.release(reason);
  }

  cancel(): void {
    this.#cancellations++;
    // A connection that ends fails every prompt by itself.
    for (const run of this.#runs) run.cancel(this.#parts.closed).catch(() => {});
  }

  async #runOwn(name: string): Promise<StopReason> {
    const { window, editor, questions } = this.#parts;
    if (name === 'help') {
      const lines = this.listCommands().map(({ name, description }) => `- \`/${name}\`: ${description}`);
      editor.say([...lines, "- `!command`: run it on the engine's machine"].join('\n'));
      return 'end_turn';
    }
    if (name === 'deny' && !(await questions.denyFirst())) throw final('no-question', 'No question is open.');
    if (!window.session.status.turn && name !== 'deny') editor.say('> No turn is running.');
    // The wait begins first, so that the turn's end cannot be missed.
    const following = this.#follow(name !== 'stop');
    if (name === 'stop') await window.session.stop();
    return following;
  }

  async #follow(asksAgain = true): Promise<StopReason> {
    const { window, editor, questions } = this.#parts;
    const { turn } = window.session.status;
    if (asksAgain) questions.askAgain({ evenOptional: true });
    return turn ? this.#wait(new PromptRun(window, editor.say, { turn: turn.id })) : 'end_turn';
  }

  #send(message: NewMessage): Promise<StopReason> {
    const { window, editor, questions } = this.#parts;
    const { session } = window;
    const id = newId();
    this.#sent.add(id);
    if (!session.connection) editor.say(WAITS_FOR_CONNECTION);
    questions.askAgain({ evenOptional: false });
    return this.#wait(new PromptRun(window, editor.say, { message: id }), () => session.send({ ...message, id }));
  }

  async #wait(run: PromptRun, start?: () => Promise<unknown>): Promise<StopReason> {
    this.#runs.add(run);
    try {
      await start?.();
      return await run.result;
    } finally {
      this.#runs.delete(run);
    }
  }
}
