// The machines that have called here over ssh. They never paired, so this is where they get a name to reply to.
import type { Route } from '../note.ts';
import type { NoteFile } from './file.ts';

/** No ssh destination starts so. A caller chooses its own name, and must not come to stand for a host of that name. */
export const CALLER_MARK = '@';

const MAX_NAME_LENGTH = 40;

export class Callers {
  readonly #file: NoteFile;

  constructor(file: NoteFile) {
    this.#file = file;
  }

  named(name: string): Route | undefined {
    return this.#find('name', name);
  }

  /** A caller keeps the name that it first had, which a person can type and no other caller has. */
  meet(address: string, wanted: string): Route {
    return (
      this.#find('address', address) ??
      this.#file.change((db) => {
        const base = CALLER_MARK + (wanted.replace(/[^\p{L}\p{N}._]+/gu, '-').slice(0, MAX_NAME_LENGTH) || 'device');
        let name = base;
        for (let count = 2; this.named(name); count++) name = `${base}-${count}`;
        db.run('INSERT INTO callers VALUES (?, ?)', address, name);
        return { kind: 'device', address, name };
      })
    );
  }

  #find(column: 'name' | 'address', value: string): Route | undefined {
    return this.#file.rows<Route>(`SELECT 'device' AS kind, address, name FROM callers WHERE ${column} = ?`, value)[0];
  }
}
