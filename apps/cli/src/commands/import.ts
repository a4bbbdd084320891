// `belay import`: continues a session that was begun in an outside agent's own program.
import { collectReplies, connect, type Greeting, importable, streamReplies, type Target } from '@belay/client';
import { ago } from '@belay/client/time';
import { type EngineMessage, final, refusals, type SavedSession } from '@belay/wire';
import { startWithWindow } from '../board/windows-and-board.ts';
import { type Destination, type DestinationFlags, resolveDestination } from '../connect/destination.ts';
import type { Context } from '../context.ts';
import { isTerminal } from '../needs-terminal.ts';
import { count, formatTable, print, printJson, remark, shortenId } from '../output.ts';

interface ImportFlags extends DestinationFlags {
  readonly agent?: string;
  readonly json?: boolean;
}

export async function importSession(
  context: Context,
  given: string | undefined,
  flags: ImportFlags,
): Promise<number | undefined> {
  const { agent, json, ...where } = flags;
  if (given !== undefined && !agent) throw final('usage', 'Say whose session that is, such as with --agent claude.');
  if (given?.trim() === '') throw final('usage', 'The session is empty: give its id, or leave it out.');
  const opensWindow = isTerminal() && !json;
  const destination = await resolveDestination(context, where);
  const { connection, greeting } = await connect(destination);
  try {
    let chosen = agent && given ? { agent, id: given.trim() } : undefined;
    if (!chosen) {
      const sessions = await listSavedSessions(greeting, destination, agent);
      if (json) printJson({ sessions });
      else if (sessions.length === 0)
        remark(`${agent ?? 'No agent'} has ${agent ? 'no' : 'a'} session to import in this folder.`);
      else if (!opensWindow)
        print(formatTable(sessions.map((each) => [each.agent, each.id, ago(each.updated), each.title])));
      else
        chosen =
          sessions[(await (await import('@belay/terminal')).pick(importable(sessions), 'Import a session')) ?? -1];
    }
    if (!chosen) return undefined;
    const { conversation, workspace, turns } = await importSaved(greeting, destination, chosen);
    const target: Target = { mode: 'existing', conversation };
    if (opensWindow) return await startWithWindow(context, { ...destination, flags: where, connection, target });
    if (json) printJson({ conversation, workspace, turns: turns ?? 0 });
    else
      print(
        `${turns ? `Imported ${count(turns, 'turn')} as` : 'It is already'} conversation ${shortenId(conversation)}.`,
      );
    return undefined;
  } finally {
    connection.close();
  }
}

export async function listSavedSessions(
  greeting: Greeting,
  { dir, environment }: Destination,
  agent?: string,
): Promise<SavedSession[]> {
  const pages = await collectReplies(
    streamReplies(greeting, { type: 'agent-sessions', agent, dir, environment }),
    'agent-sessions',
  );
  return pages.flatMap(({ sessions }) => sessions);
}

export async function importSaved(
  greeting: Greeting,
  { dir, environment }: Destination,
  { agent, id }: Pick<SavedSession, 'agent' | 'id'>,
): Promise<EngineMessage<'imported'>> {
  const [reply] = await collectReplies(
    streamReplies(greeting, { type: 'import-session', agent, session: id, dir, environment }),
    'imported',
  );
  if (!reply) throw refusals.closed();
  return reply;
}
