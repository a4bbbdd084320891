// `belay ls`.
import { allOf, answersTo } from '@belay/client';
import { ago } from '@belay/client/time';
import type { Summary } from '@belay/wire';
import type { Context } from '../context.ts';
import { Input } from '../input.ts';
import { count, print, printJson, remark, shortenId, table, tilde } from '../output.ts';
import { type PlaceFlags, placeOf } from '../place.ts';
import { visit } from '../visit.ts';

export async function ls(context: Context, flags: PlaceFlags & { readonly json?: boolean }): Promise<undefined> {
  const place = await placeOf(context, flags, new Input());
  const pages = await visit(context.home, place, (greeting) =>
    allOf(answersTo(greeting, { type: 'list', dir: place.dir }), 'conversations'),
  );
  const conversations = pages.flatMap((page) => page.conversations);
  if (flags.json) printJson({ conversations });
  else if (conversations.length === 0) remark('There are no conversations yet: `belay chat` starts one.');
  else print(table(conversations.map((each) => rowOf(each, !place.transport.machine))));
}

export function rowOf({ id, updated, state, messages, workspace, title }: Summary, local: boolean): string[] {
  const stands = state === 'idle' ? ago(updated) : state;
  return [shortenId(id), stands, count(messages, 'message'), local ? tilde(workspace) : workspace, title];
}
