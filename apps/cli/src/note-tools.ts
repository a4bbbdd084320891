// Connects the built-in agent's note tools to this machine's note service.

import type { Tool } from '@belay/agent/tool';
import type { NoteStore } from '@belay/notes';
import { noteTools } from '@belay/notes/tools';
import { toolEnvironment } from '@belay/workspace';
import type { Context } from './context.ts';
import { createNoteService } from './note-service.ts';

/** ssh gets the same environment as any tool: the opener's ssh agent, and no model keys (E4). */
export function createNoteTools(context: Context, store: NoteStore): Tool[] {
  return noteTools(({ settings }) => createNoteService(context, store, toolEnvironment(settings)));
}
