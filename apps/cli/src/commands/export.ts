// `belay export`.
import { pipeline } from 'node:stream/promises';
import { ask, exportDocument } from '@belay/client';
import type { Context } from '../context.ts';
import { Input } from '../input.ts';
import { type PlaceFlags, placeOf } from '../place.ts';

export async function exportConversation(
  context: Context,
  conversation: string | undefined,
  flags: PlaceFlags & { readonly json?: boolean },
): Promise<undefined> {
  const place = await placeOf(context, flags, new Input());
  const answers = ask(place, { type: 'export', conversation, dir: place.dir });
  try {
    await pipeline(exportDocument(answers, flags.json ? 'json' : 'markdown'), process.stdout, { end: false });
  } catch (error) {
    // `main` already reports a failure to write to stdout.
    if ((error as NodeJS.ErrnoException).syscall !== 'write') throw error;
  }
}
