// `belay ls`.
import { collectReplies, streamReplies } from '@belay/client';
import { ago } from '@belay/client/time';
import type { Summary } from '@belay/wire';
import { type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import { withConnection } from '../connect/with-connection.ts';
import type { Context } from '../context.ts';
import { count, formatTable, print, printJson, remark, shortenId, tildify } from '../output.ts';

export async function ls(context: Context, flags: DestinationFlags & { readonly json?: boolean }): Promise<undefined> {
  const destination = await resolveDestination(context, { ...flags, remember: false });
  const pages = await withConnection(context.home, destination, (greeting) =>
    collectReplies(streamReplies(greeting, { type: 'list', dir: destination.dir }), 'conversations'),
  );
  const conversations = pages.flatMap((page) => page.conversations);
  if (flags.json) printJson({ conversations });
  else if (conversations.length === 0) remark('There are no conversations yet: `belay chat` starts one.');
  else print(formatTable(conversations.map((each) => formatConversationRow(each, !destination.transport.machine))));
}

export function formatConversationRow(
  { id, updated, state, messages, workspace, title, moved }: Summary,
  local: boolean,
): string[] {
  const status = moved ? `moved to ${moved.machine}` : state === 'idle' ? ago(updated) : state;
  return [shortenId(id), status, count(messages, 'message'), local ? tildify(workspace) : workspace, title];
}
