// The table of shares. Each is an invitation until one guest's key takes it. No row here is a paired device (S4).
import type { Database } from '@belay/home';
import type { Clock, ShareEnding } from '@belay/wire';
import { toPlainName } from './devices.ts';

const GUESSES = 3;
/** A share's row is kept this long after it expires, so that a returning guest is told why it is refused. */
const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

export interface Share {
  /** Random, and part of the link. */
  readonly id: string;
  readonly conversation: string;
  readonly code: string;
  readonly guesses: number;
  readonly expires: number;
  /** The guest's public key, once the invitation has been taken. */
  readonly guest: string | null;
  /** Unique among the shares that have not ended. */
  readonly name: string;
  readonly ended: ShareEnding | null;
}

const SELECT = `SELECT id, conversation, code, guesses, expires, guest, name, coalesce(ended, CASE
  WHEN conversation NOT IN (SELECT id FROM conversations) THEN 'removed' WHEN expires <= ? THEN 'expired' END) AS ended
  FROM shares`;

export class Shares {
  readonly #db: Database;
  readonly #clock: Clock;

  constructor(db: Database, clock: Clock) {
    this.#db = db;
    this.#clock = clock;
  }

  /** Lists the shares that have not ended, oldest first. */
  list(conversation?: string): Share[] {
    const rows = conversation ? this.#select('conversation = ?', conversation) : this.#select('1');
    return rows.filter(({ ended }) => !ended);
  }

  /** Also finds a share that has ended. */
  findByGuest(key: string): Share | undefined {
    return this.#select('guest = ?', key)[0];
  }

  findByName(name: string): Share | undefined {
    const folded = name.normalize('NFC').toLowerCase();
    return this.list().find((share) => share.name.toLowerCase() === folded);
  }

  add({ id, conversation, code, expires }: Pick<Share, 'id' | 'conversation' | 'code' | 'expires'>): void {
    this.#db.transaction('synced', () => {
      this.#db.run('DELETE FROM shares WHERE expires < ?', this.#clock.now() - KEPT_MS);
      const sql = 'INSERT INTO shares (id, conversation, code, guesses, expires, name) VALUES (?, ?, ?, ?, ?, ?)';
      this.#db.run(sql, id, conversation, code, GUESSES, expires, this.#makeUnique('invited', id));
    });
  }

  /** Uses up a guess, on disk so that no restart gives it back. Undefined if this key may not guess. */
  spendGuess(id: string, key: string): Pick<Share, 'code' | 'guesses'> | undefined {
    const share = this.#findOpenTo(id, key);
    if (!share || share.guesses === 0) return undefined;
    this.#db.transaction('synced', () => this.#db.run('UPDATE shares SET guesses = guesses - 1 WHERE id = ?', id));
    return { code: share.code, guesses: share.guesses - 1 };
  }

  /** Gives the share to this key. Returns false if it has ended, or another key has taken it. */
  admit(id: string, key: string, wanted: string): boolean {
    if (!this.#findOpenTo(id, key)) return false;
    const name = this.#makeUnique(toPlainName(wanted), id);
    const sql = 'UPDATE shares SET guest = ?, name = ? WHERE id = ?';
    this.#db.transaction('synced', () => this.#db.run(sql, key, name, id));
    return true;
  }

  end(shares: readonly Share[], why: ShareEnding): void {
    this.#db.transaction('synced', () => {
      for (const { id } of shares) this.#db.run('UPDATE shares SET ended = ? WHERE id = ?', why, id);
    });
  }

  /** The guest's own key may try again, since the last reply to it may have been lost. */
  #findOpenTo(id: string, key: string): Share | undefined {
    return this.#select('id = ?', id).find(({ ended, guest }) => !ended && (guest ?? key) === key);
  }

  #makeUnique(base: string, id: string): string {
    let name = base;
    for (let count = 2; (this.findByName(name)?.id ?? id) !== id; count++) name = `${base}-${count}`;
    return name;
  }

  #select(condition: string, ...values: string[]): Share[] {
    return this.#db.all(`${SELECT} WHERE ${condition} ORDER BY rowid`, this.#clock.now(), ...values);
  }
}
