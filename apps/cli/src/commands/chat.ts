// `belay chat`, `belay start` and `belay resume`.
import {
  collectReplies,
  connect,
  describeError,
  importable,
  type OnceOptions,
  resumable,
  streamReplies,
  type Target,
  type WindowOptions,
} from '@belay/client';
import { diskFiles } from '@belay/files';
import { final, Refusal } from '@belay/wire';
import { atOwner, trackOwner } from '../connect/at-owner.ts';
import { type Destination, type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { Input } from '../input.ts';
import { isTerminal, needsTerminal } from '../needs-terminal.ts';
import { onceMessage } from '../once-message.ts';

interface ChatFlags extends DestinationFlags {
  readonly new?: boolean;
  readonly worktree?: boolean;
  readonly branch?: string;
  readonly conversation?: string;
  readonly agent?: string;
  readonly model?: string;
  readonly mode?: string;
  readonly thinking?: string;
  readonly attach?: readonly string[];
  readonly once?: string;
  readonly yes?: boolean;
  readonly json?: boolean;
  readonly events?: boolean;
}

type ChatOptions = Destination & Omit<WindowOptions, 'store'>;

export async function chat(context: Context, text: string | undefined, flags: ChatFlags): Promise<number | undefined> {
  if (text !== undefined && flags.once !== undefined) {
    throw final('usage', '--once takes the whole message: put it in one pair of quotes.');
  }
  if (text?.trim() === '') throw final('usage', 'The message is empty: give some text, or leave it out.');
  if (flags.once === undefined && (flags.yes || flags.json)) {
    throw final('usage', '--yes and --json are for --once: add --once TEXT, or leave them out.');
  }
  if (flags.events) return chatWithEvents(context, flags);
  const input = new Input();
  // A message that is sent before its conversation has been seen must not join an unrelated task.
  const options = await readOptions(context, text === undefined ? flags : { ...flags, new: true }, input);
  if (flags.once !== undefined) {
    const { chatOnce } = await import('./once.ts');
    const message = await onceMessage(flags.once, input);
    return sendToOwner(context, flags, options, (owner) => chatOnce(context.home, owner, message, flags));
  }
  // Without a terminal, a piped code can pair the device but no window can open.
  if (options.paired && !isTerminal() && text === undefined) return 0;
  const { startWithWindow } = await import('../board/windows-and-board.ts');
  return startWithWindow(context, { ...options, flags, firstMessage: text });
}

async function chatWithEvents(context: Context, flags: ChatFlags): Promise<number> {
  const { once, yes = false } = flags;
  if (once === undefined) throw final('usage', '--events is for --once: add --once TEXT, or leave it out.');
  const [{ printEvents }, { runTurn }] = await Promise.all([import('./events.ts'), import('./once.ts')]);
  return printEvents(async (event) => {
    const input = new Input();
    const options = await readOptions(context, flags, input);
    const message = await onceMessage(once, input);
    return sendToOwner(context, flags, options, (owner) => runTurn(context.home, { ...owner, yes, event }, message));
  });
}

/** A script follows only a conversation that it has named, since one that names none expects to work in this folder. */
function sendToOwner<T>(
  context: Context,
  flags: ChatFlags,
  options: ChatOptions,
  send: (options: ChatOptions & Pick<OnceOptions, 'findOwner'>) => Promise<T>,
): Promise<T> {
  if (flags.conversation) {
    return atOwner(context, flags.conversation, flags, async (owner) => {
      const there = owner === flags ? options : await readOptions(context, owner, new Input());
      return send({ ...there, findOwner: trackOwner(context, owner) });
    });
  }
  return send({ ...options, findOwner: trackOwner(context, flags) }).catch((error: unknown) => {
    if (!(error instanceof Refusal && error.code === 'moved')) throw error;
    const moved = 'add --new to start another in this folder, or --conversation and that id to send the message there';
    throw final(error.code, describeError(error, { moved }));
  });
}

export async function start(context: Context, text: string, flags: ChatFlags): Promise<number> {
  const input = new Input();
  const options = await readOptions(context, { ...flags, new: true }, input);
  const { startDetached } = await import('./once.ts');
  return startDetached(options, await onceMessage(text, input));
}

export async function resume(context: Context, flags: DestinationFlags): Promise<number | undefined> {
  needsTerminal();
  const destination = await resolveDestination(context, flags);
  const { connection, greeting } = await connect(destination);
  try {
    const pages = await collectReplies(
      streamReplies(greeting, { type: 'list', dir: destination.dir }),
      'conversations',
    );
    const conversations = resumable(
      pages.flatMap((page) => page.conversations),
      pages[0]?.workspace,
    );
    const [{ pick }, { importSaved, listSavedSessions }] = await Promise.all([
      import('@belay/terminal'),
      import('./import.ts'),
    ]);
    // The agents take a few seconds to list their sessions, which join the list late. An older engine has none.
    const saved = listSavedSessions(greeting, destination).then(importable, () => []);
    if (conversations.length === 0 && (await saved).length === 0) {
      throw final('none', 'There is no conversation to resume: `belay chat` starts one.');
    }
    const index = await pick(conversations, 'Resume a conversation', { later: saved });
    const picked =
      index === undefined ? undefined : (conversations[index] ?? (await saved)[index - conversations.length]);
    if (!picked) return undefined;
    const conversation =
      'session' in picked ? (await importSaved(greeting, destination, picked.session)).conversation : picked.id;
    const target: Target = { mode: 'existing', conversation };
    const { startWithWindow } = await import('../board/windows-and-board.ts');
    return await startWithWindow(context, { ...destination, flags, connection, target });
  } finally {
    connection.close();
  }
}

async function readOptions(context: Context, flags: ChatFlags, input: Input): Promise<ChatOptions> {
  const files = diskFiles(context.home);
  const attach = (flags.attach ?? []).flatMap((path) => files.pick(path));
  const destination = await resolveDestination(context, flags, input);
  const { agent, model, mode, thinking } = flags;
  return { ...destination, target: chooseTarget(flags, destination), agent, model, mode, thinking, files, attach };
}

function chooseTarget({ conversation, new: fresh, worktree, branch }: ChatFlags, { dir }: Destination): Target {
  if (worktree) return { mode: 'new', dir, worktree: { branch } };
  if (branch !== undefined) throw final('usage', '--branch is for --worktree: add that, or leave it out.');
  return conversation ? { mode: 'existing', conversation } : { mode: fresh ? 'new' : 'latest', dir };
}
