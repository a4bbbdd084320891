// Lists Gemini CLI's sessions from its files, because it does not answer `session/list`.
import { promises as fs } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AgentPlace } from '@belay/agent';
import type { SavedSession } from '@belay/wire';
import { parseJsonLine } from '@belay/workspace/processes';
import * as z from 'zod/mini';

/** The id and the first message are at the start of a file that may be very long. */
const START_BYTES = 128 * 1024;

const projectsSchema = z.object({ projects: z.record(z.string(), z.string()) });
const headerSchema = z.object({ sessionId: z.string(), kind: z.optional(z.literal('main')) });
const promptSchema = z.object({
  type: z.literal('user'),
  content: z.array(z.object({ text: z.optional(z.string()) })),
});

/** With `id`, reads only that session's files. */
export async function listGeminiSessions(
  place: Pick<AgentPlace, 'workspace' | 'settings'>,
  id = '',
): Promise<SavedSession[]> {
  const { GEMINI_CLI_HOME, HOME } = place.settings();
  const root = join(GEMINI_CLI_HOME || HOME || homedir(), '.gemini');
  const registry = await fs
    .readFile(join(root, 'projects.json'), 'utf8')
    .then(JSON.parse)
    .catch(() => undefined);
  const project = projectsSchema.safeParse(registry).data?.projects[place.workspace];
  if (!project) return [];
  const folder = join(root, 'tmp', project, 'chats');
  const sessions = new Map<string, SavedSession>();
  for (const name of await fs.readdir(folder).catch(() => [])) {
    if (!name.endsWith(`${id.slice(0, 8)}.jsonl`)) continue;
    // A file that cannot be read, or has just been deleted, must not hide the others.
    const session = await readStart(join(folder, name)).catch(() => undefined);
    if (session && session.updated > (sessions.get(session.id)?.updated ?? 0)) sessions.set(session.id, session);
  }
  return [...sessions.values()];
}

async function readStart(path: string): Promise<SavedSession | undefined> {
  const file = await fs.open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(START_BYTES), 0, START_BYTES, 0);
    const [header, ...records] = buffer.toString('utf8', 0, bytesRead).split('\n').map(parseJsonLine);
    const id = headerSchema.safeParse(header).data?.sessionId;
    const texts = records.flatMap((record) => promptSchema.safeParse(record).data?.content ?? []);
    const title = texts.find(({ text }) => text && !text.startsWith('<session_context>'))?.text;
    if (!id || (!title && bytesRead < START_BYTES)) return undefined;
    return { agent: 'gemini', id, title: title ?? '', updated: (await file.stat()).mtimeMs };
  } finally {
    await file.close();
  }
}
