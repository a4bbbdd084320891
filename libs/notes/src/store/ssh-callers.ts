// Names the machines that have connected over ssh. They are not paired devices, so they need a name for replies.
import type { Route } from '../note.ts';
import type { NoteDatabase } from './database.ts';

/**
 * No ssh destination starts with this prefix. A caller chooses its own name, and must not shadow a host of that name.
 */
export const CALLER_MARK = '@';

const MAX_NAME_LENGTH = 40;

export class SshCallers {
  readonly #database: NoteDatabase;

  constructor(database: NoteDatabase) {
    this.#database = database;
  }

  named(name: string): Route | undefined {
    return this.#find('name', name);
  }

  /**
   * Returns the caller's route. On first contact it gets a unique name that is easy to type, and it keeps that name.
   */
  register(address: string, wanted: string): Route {
    return (
      this.#find('address', address) ??
      this.#database.write((db) => {
        const base = CALLER_MARK + (wanted.replace(/[^\p{L}\p{N}._]+/gu, '-').slice(0, MAX_NAME_LENGTH) || 'device');
        let name = base;
        for (let count = 2; this.named(name); count++) name = `${base}-${count}`;
        db.run('INSERT INTO callers VALUES (?, ?)', address, name);
        return { kind: 'device', address, name };
      })
    );
  }

  #find(column: 'name' | 'address', value: string): Route | undefined {
    return this.#database.rows<Route>(
      `SELECT 'device' AS kind, address, name FROM callers WHERE ${column} = ?`,
      value,
    )[0];
  }
}
