// Makes every connection to a remote machine also collect the notes that are waiting there for this device.
import type { DialOptions, WindowOptions } from '@belay/client';
import type { Home } from '@belay/home';
import { collectNotes, NoteStore } from '@belay/notes';

export type NoteCollection = Pick<DialOptions, 'onConnected'> & Pick<WindowOptions, 'watchNotes'>;

export function createNoteCollection(home: Home, kind: 'machine' | 'ssh', name: string): NoteCollection {
  const store = new NoteStore(home);
  return {
    onConnected: (connection) => collectNotes(store, { kind, name, address: name }, connection),
    watchNotes: (listener) => store.inbox.watchUnread(listener),
  };
}
