// What the terminal provides to slash commands. Each action's code is loaded when it is first used.
import type { HostActions } from '@belay/client';
import { KEY_GUIDE } from '../input/keys.ts';
import type { Tty } from '../tty/tty.ts';

export const createHostActions = (tty: Tty): HostActions => ({
  keys: KEY_GUIDE,
  copy: async (text) => (await import('./clipboard.ts')).copy(text, tty),
  save: async (name, pieces) => (await import('./save-file.ts')).save(name, pieces),
  edit: async (text) => (await import('./external-editor.ts')).edit(text, tty),
});
