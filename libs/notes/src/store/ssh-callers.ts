// Names the machines that have connected over ssh. They are not paired devices, so they need a name for replies.
import type { Route } from '../note.ts';
import type { NoteDatabase } from './database.ts';

/** No ssh destination has this prefix, so a caller, which chooses its own name, cannot shadow a host. */
export const CALLER_MARK = '@';

const MAX_NAME_LENGTH = 40;

export class SshCallers {
  readonly #db: NoteDatabase;

  constructor(db: NoteDatabase) {
    this.#db = db;
  }

  named(name: string): Route | undefined {
    return this.#find('name', name);
  }

  /** Returns the caller's route. On first contact the caller gets a permanent, unique name that is easy to type. */
  register(address: string, wanted: string): Route {
    return (
      this.#find('address', address) ??
      this.#db.write((tx) => {
        const base = CALLER_MARK + (wanted.replace(/[^\p{L}\p{N}._]+/gu, '-').slice(0, MAX_NAME_LENGTH) || 'device');
        let name = base;
        for (let count = 2; this.named(name); count++) name = `${base}-${count}`;
        tx.run('INSERT INTO callers VALUES (?, ?)', address, name);
        return { kind: 'device', address, name };
      })
    );
  }

  #find(column: 'name' | 'address', value: string): Route | undefined {
    return this.#db.rows<Route>(`SELECT 'device' AS kind, address, name FROM callers WHERE ${column} = ?`, value)[0];
  }
}
