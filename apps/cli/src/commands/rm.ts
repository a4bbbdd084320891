// `belay rm`.
import { sanitizeLine, streamReplies } from '@belay/client';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import { withConnection } from '../connect/with-connection.ts';
import type { Context } from '../context.ts';
import { count, print, remark, shortenId } from '../output.ts';

export async function rm(
  context: Context,
  id: string,
  flags: DestinationFlags & { readonly force?: boolean },
): Promise<undefined> {
  const destination = await resolveDestination(context, flags);
  await withConnection(context.home, destination, async (greeting) => {
    for await (const answer of streamReplies(greeting, {
      type: 'remove',
      conversation: id,
      force: flags.force ?? false,
    })) {
      if (answer.type !== 'removed') continue;
      const { conversation, title, queued } = answer;
      remark(`Removed ${shortenId(conversation)}${title && `, "${sanitizeLine(title)}"`}.`);
      if (queued.length === 0) continue;
      remark(`Its queue held ${count(queued.length, 'message')} that never ran:`);
      print(queued.join('\n\n'));
    }
  });
}
