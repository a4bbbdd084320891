// The built-in agent's tools for notes, wired to this machine.

import type { Tool } from '@belay/agent/tool';
import type { NoteStore } from '@belay/notes';
import { noteTools } from '@belay/notes/tools';
import { toolEnvironment } from '@belay/workspace';
import type { Context } from './context.ts';
import { postOf } from './post.ts';

/** ssh runs as any tool does: with the opener's ssh agent, and without model keys (E4). */
export function noteToolsOf(context: Context, store: NoteStore): Tool[] {
  return noteTools(({ settings }) => postOf(context, store, toolEnvironment(settings)));
}
