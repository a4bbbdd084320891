// `belay export`.
import { pipeline } from 'node:stream/promises';
import { ask, exportDocument } from '@belay/client';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';

export async function exportConversation(
  context: Context,
  conversation: string | undefined,
  flags: DestinationFlags & { readonly json?: boolean },
): Promise<undefined> {
  const destination = await resolveDestination(context, flags);
  const answers = ask(destination, { type: 'export', conversation, dir: destination.dir });
  try {
    await pipeline(exportDocument(answers, flags.json ? 'json' : 'markdown'), process.stdout, { end: false });
  } catch (error) {
    // `main` already reports a failure to write to stdout.
    if ((error as NodeJS.ErrnoException).syscall !== 'write') throw error;
  }
}
