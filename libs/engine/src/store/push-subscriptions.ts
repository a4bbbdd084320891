// The table of Web Push subscriptions, one for each paired device.
import type { Database } from '@belay/home';
import { type Subscription, subscriptionSchema } from '@belay/wire';

export class PushSubscriptions {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Returns the subscriptions by device id, except those of revoked devices. */
  all(): Map<string, Subscription> {
    const sql = 'SELECT device, data FROM subscriptions JOIN devices ON id = device WHERE revoked = 0';
    const rows = this.#db.all<{ device: string; data: string }>(sql);
    return new Map(rows.map(({ device, data }) => [device, subscriptionSchema.parse(JSON.parse(data))]));
  }

  set(device: string, subscription: Subscription | undefined): void {
    if (!subscription) this.#db.run('DELETE FROM subscriptions WHERE device = ?', device);
    else this.#db.run('INSERT OR REPLACE INTO subscriptions VALUES (?, ?)', device, JSON.stringify(subscription));
  }
}
