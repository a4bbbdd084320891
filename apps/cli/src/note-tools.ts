// The built-in agent's tools for notes, wired to this machine.
import { toolEnvironment } from '@belay/agent';
import type { Tool } from '@belay/agent/tool';
import type { NoteStore } from '@belay/link';
import { noteTools } from '@belay/link/tools';
import type { Context } from './context.ts';
import { postOf } from './post.ts';

/** ssh runs as any tool does: with the opener's ssh agent, and without model keys (E4). */
export function noteToolsOf(context: Context, store: NoteStore): Tool[] {
  return noteTools(({ settings }) => postOf(context, store, toolEnvironment(settings)));
}
