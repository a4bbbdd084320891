// A real in-memory database with a transaction log, so that a simulated power loss can drop the unsynced tail.
import type { SQLInputValue } from 'node:sqlite';
import { Database, type Durability } from '@belay/home';
import { refusals } from '@belay/wire';
import type { Dice } from './random.ts';
import type { Process } from './time.ts';

type Statement = readonly [sql: string, values: SQLInputValue[]];

interface Committed {
  readonly durability: Durability;
  readonly statements: readonly Statement[];
}

export class Disk {
  full = false;
  /** Called after each commit, so that a test can crash the engine in the middle of a task. */
  afterCommit: () => void = () => {};
  readonly #migrations: readonly string[];
  #log: Committed[] = [];

  constructor(migrations: readonly string[]) {
    this.#migrations = migrations;
  }

  losePower(dice: Dice): void {
    const synced = this.#log.findLastIndex(({ durability }) => durability === 'synced') + 1;
    this.#log = this.#log.slice(0, dice.between(synced, this.#log.length));
  }

  /** Returns a function that restores the disk to its current state. */
  backUp(): () => void {
    const log = [...this.#log];
    return () => {
      this.#log = [...log];
    };
  }

  mount(process: Process): Database {
    let replaying = true;
    const db = new LoggedDatabase(this.#migrations, (transaction) => {
      if (replaying || !process.alive) return;
      if (this.full) throw refusals.diskFull('the simulated disk');
      this.#log.push(transaction);
      this.afterCommit();
    });
    db.transaction('lazy', () => {
      for (const { statements } of this.#log) for (const [sql, values] of statements) db.run(sql, ...values);
    });
    replaying = false;
    return db;
  }
}

class LoggedDatabase extends Database {
  readonly #commit: (transaction: Committed) => void;
  #statements: Statement[] | undefined;

  constructor(migrations: readonly string[], commit: (transaction: Committed) => void) {
    super(':memory:', migrations);
    this.#commit = commit;
  }

  override run(sql: string, ...values: SQLInputValue[]): number {
    return this.transaction('synced', () => {
      // The caller may free a buffer once it is stored.
      this.#statements?.push([sql, values.map((value) => (value instanceof Uint8Array ? value.slice() : value))]);
      return super.run(sql, ...values);
    });
  }

  override transaction<T>(durability: Durability, work: () => T): T {
    // The base class migrates before this class has its fields.
    if (!(#commit in this) || this.#statements) return super.transaction(durability, work);
    const statements: Statement[] = [];
    this.#statements = statements;
    try {
      return super.transaction(durability, () => {
        const result = work();
        if (statements.length > 0) this.#commit({ durability, statements });
        return result;
      });
    } finally {
      this.#statements = undefined;
    }
  }
}
