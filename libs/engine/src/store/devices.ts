// The table of devices that have paired with this machine.
import type { Database } from '@belay/home';
import { type Clock, refusals } from '@belay/wire';

export interface PairedDevice {
  readonly id: string;
  readonly name: string;
  readonly paired: number;
  readonly used: number | undefined;
  readonly revoked: boolean;
}

type Row = { id: string; name: string; paired: number; used: number | null; revoked: number };

const fromRow = (row: Row): PairedDevice => ({ ...row, used: row.used ?? undefined, revoked: row.revoked === 1 });

export function toPlainName(wanted: string): string {
  const words = wanted.normalize('NFC').match(/[\p{L}\p{N}][\p{L}\p{M}\p{N}._]*/gu);
  return [...(words?.join('-') ?? 'device')].slice(0, 40).join('');
}

export class Devices {
  readonly #db: Database;
  readonly #clock: Clock;

  constructor(db: Database, clock: Clock) {
    this.#db = db;
    this.#clock = clock;
  }

  find(id: string): PairedDevice | undefined {
    const row = this.#db.get<Row>('SELECT * FROM devices WHERE id = ?', id);
    return row && fromRow(row);
  }

  isRevoked(id: string): boolean {
    return this.find(id)?.revoked ?? false;
  }

  all(): PairedDevice[] {
    return this.#db.all<Row>('SELECT * FROM devices ORDER BY paired').map(fromRow);
  }

  /** Lists the devices that have not been revoked. */
  list(): PairedDevice[] {
    return this.all().filter(({ revoked }) => !revoked);
  }

  /** Adjusts the name so that it is unique and easy to type when revoking the device. */
  add(id: string, wanted: string): { readonly id: string; readonly name: string } {
    const base = toPlainName(wanted);
    let name = base;
    for (let count = 2; (this.findByName(name)?.id ?? id) !== id; count++) name = `${base}-${count}`;
    this.#db.run('INSERT OR REPLACE INTO devices (id, name, paired) VALUES (?, ?, ?)', id, name, this.#clock.now());
    return { id, name };
  }

  /** Records that the device has just connected. */
  touch(id: string): void {
    this.#db.transaction('lazy', () => this.#db.run('UPDATE devices SET used = ? WHERE id = ?', this.#clock.now(), id));
  }

  /** The row stays, so that the device can be told why it is refused. */
  revoke(name: string): PairedDevice {
    const device = this.findByName(name);
    if (!device) throw refusals.noDevice(name);
    this.#db.run('UPDATE devices SET revoked = 1 WHERE id = ?', device.id);
    return device;
  }

  findByName(name: string): PairedDevice | undefined {
    const folded = name.normalize('NFC').toLowerCase();
    return this.list().find((device) => device.name.toLowerCase() === folded);
  }
}
