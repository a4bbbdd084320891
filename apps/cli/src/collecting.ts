// Whatever a command dials another machine for, it also collects the notes that wait there for this device.
import type { Reach, WindowOptions } from '@belay/client';
import type { Home } from '@belay/home';
import { collectNotes, NoteStore } from '@belay/link';

export type Collecting = Pick<Reach, 'errand'> & Pick<WindowOptions, 'watchNotes'>;

export function collecting(home: Home, kind: 'machine' | 'ssh', name: string): Collecting {
  const store = new NoteStore(home);
  return {
    errand: (connection) => collectNotes(store, { kind, name, address: name }, connection),
    watchNotes: (listener) => store.inbox.watchUnread(listener),
  };
}
