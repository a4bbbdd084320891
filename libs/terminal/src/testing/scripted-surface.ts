// A surface whose view a test sets, and which records what the terminal asks of it.
import type {
  CallBlock,
  Choice,
  Clip,
  Completion,
  MessageBlock,
  PathUrls,
  ReplyBlock,
  Surface,
  View,
} from '@belay/client';

const COMMANDS = ['/help', '/new', '/older', '/quit', '/status'];

export class ScriptedSurface implements Surface {
  view: View;
  /** Every call except typing and activity reports, such as `send hello` or `answer 1 allow`. */
  readonly calls: string[] = [];
  readonly fullTexts = new Map<string, string>();
  activityCount = 0;
  readonly #listeners = new Set<() => void>();

  constructor(view: Partial<View> = {}) {
    const connection = { state: 'connected' } as const;
    this.view = {
      location: 'app',
      conversation: 'c',
      connection,
      epoch: 0,
      blocks: [],
      older: false,
      pending: [],
      held: false,
      draft: '',
      tray: [],
      ...view,
    };
  }

  set(change: Partial<View>): void {
    this.view = { ...this.view, ...change };
    for (const listener of this.#listeners) listener();
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  type(text: string): void {
    if (!this.view.watching) this.set({ draft: text });
  }

  enter(options?: { readonly steer?: boolean }): void {
    const { watching, draft } = this.view;
    this.calls.push(watching ? 'take' : `${options?.steer ? 'steer' : 'send'} ${draft}`);
    this.set(watching ? { watching: undefined } : { draft: '' });
  }

  run(command: string): void {
    this.calls.push(`run ${command}`);
    if (command === '/quit') this.set({ ended: {} });
  }

  async complete(text: string): Promise<readonly Completion[]> {
    const names = COMMANDS.filter((name) => name.startsWith(text));
    return names.map((name) => ({ text: name, label: name, description: `about ${name.slice(1)}`, next: 'run' }));
  }

  attachIfPaths(): boolean {
    return false;
  }

  pasteImage(): void {
    this.calls.push('paste image');
  }

  detach(chip: string): void {
    this.calls.push(`detach ${chip}`);
  }

  answer(question: number, choice: Choice): void {
    this.calls.push(`answer ${question} ${choice}`);
  }

  escape(): void {
    this.calls.push('escape');
  }

  stop(): void {
    this.calls.push('stop');
  }

  edit(message: string): void {
    this.calls.push(`edit ${message}`);
  }

  withdraw(message: string): void {
    this.calls.push(`withdraw ${message}`);
  }

  async expand(clip: Clip): Promise<string> {
    return this.fullTexts.get(clip.whole?.hash ?? '') ?? clip.text;
  }

  async resolvePaths(_paths: readonly string[]): Promise<PathUrls> {
    return new Map();
  }

  noteActivity(): void {
    this.activityCount++;
  }
}

export function message(id: number, text: string, more: Partial<MessageBlock> = {}): MessageBlock {
  return { kind: 'message', id, settled: true, message: `m${id}`, text: { text }, files: [], ...more };
}

export function reply(id: number, text: string, more: Partial<ReplyBlock> = {}): ReplyBlock {
  return { kind: 'reply', id, settled: true, text, thought: false, cut: false, ...more };
}

export function call(id: number, text: string, more: Partial<CallBlock> = {}): CallBlock {
  return {
    kind: 'call',
    id,
    settled: true,
    tool: 'bash',
    subject: { text },
    status: 'ok',
    output: { text: '' },
    ...more,
  };
}
