// What commands need of the device that a terminal is on. Each part loads when it is first used.
import type { Desk } from '@belay/client';
import type { Tty } from '../tty.ts';

export const deskOf = (tty: Tty, environment: NodeJS.ProcessEnv): Desk => ({
  copy: async (text) => (await import('./clipboard.ts')).copy(text, tty, environment),
  save: async (name, pieces) => (await import('./save.ts')).save(name, pieces),
  edit: async (text) => (await import('./outside-editor.ts')).edit(text, tty, environment),
});
