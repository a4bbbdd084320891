// `belay diff`: the patch on stdout, and what it leaves out on stderr.
import { pipeline } from 'node:stream/promises';
import { ask, sanitize, sanitizeLine } from '@belay/client';
import type { EngineMessage } from '@belay/wire';
import { atOwner } from '../connect/at-owner.ts';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { count, remark } from '../output.ts';

export const diff = (context: Context, conversation: string, flags: DestinationFlags): Promise<undefined> =>
  atOwner(context, conversation, flags, (owner) => printDiff(context, conversation, owner));

async function printDiff(context: Context, conversation: string, flags: DestinationFlags): Promise<undefined> {
  const answers = ask(await resolveDestination(context, flags), { type: 'diff', conversation });
  try {
    await pipeline(readPatch(answers), process.stdout, { end: false });
  } catch (error) {
    // `main` already reports a failure to write to stdout.
    if ((error as NodeJS.ErrnoException).syscall !== 'write') throw error;
  }
}

async function* readPatch(answers: AsyncIterable<EngineMessage>): AsyncGenerator<string> {
  const decoder = new TextDecoder();
  let [held, isEmpty] = ['', true];
  for await (const answer of answers) {
    if (answer.type === 'omitted') remarkOnOmitted(answer, isEmpty);
    if (answer.type !== 'chunk') continue;
    isEmpty = false;
    const text = held + decoder.decode(answer.data, { stream: true });
    held = text.endsWith('\r') ? '\r' : '';
    // A carriage return before a line feed cannot hide anything, and `git apply` needs it.
    yield text.split('\r\n').map(sanitize).join('\r\n');
  }
}

function remarkOnOmitted({ names, count: total, isPartial }: EngineMessage<'omitted'>, isEmpty: boolean): void {
  if (isPartial) remark('Its earliest changes are not shown, because their checkpoints have expired.');
  else if (isEmpty && total === 0) remark('This conversation has changed nothing.');
  if (total === 0) return;
  const list = [...names.map(sanitizeLine), ...(total > names.length ? ['…'] : [])].join(', ');
  remark(`Not shown, as ignored by git, secret or too large: ${count(total, 'file')} (${list}).`);
}
