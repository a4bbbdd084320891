// The engine's copy of each conversation's review comments. A deleted comment stays as a row with no text, so that a
// device which was away cannot bring it back.
import type { Database } from '@belay/home';
import { type ReviewComment, supersedes } from '@belay/wire';

interface Subscription {
  readonly conversation: string;
  changed(comment: ReviewComment): void;
}

export class ReviewComments {
  readonly #db: Database;
  readonly #subscriptions = new Set<Subscription>();

  constructor(db: Database) {
    this.#db = db;
  }

  list(conversation: string): ReviewComment[] {
    const rows = this.#db.all<{ data: string }>('SELECT data FROM comments WHERE conversation = ?', conversation);
    return rows.map(({ data }) => JSON.parse(data));
  }

  /** Reads one at a time, so that the caller may wait between them. */
  *each(conversation: string): Generator<ReviewComment> {
    const sql = 'SELECT id, data FROM comments WHERE conversation = ? AND id > ? ORDER BY id LIMIT 1';
    const findNext = (after: string): { id: string; data: string } | undefined =>
      this.#db.get(sql, conversation, after);
    for (let row = findNext(''); row; row = findNext(row.id)) yield JSON.parse(row.data);
  }

  find(conversation: string, id: string): ReviewComment | undefined {
    const sql = 'SELECT data FROM comments WHERE conversation = ? AND id = ?';
    const row = this.#db.get<{ data: string }>(sql, conversation, id);
    return row && JSON.parse(row.data);
  }

  /** Stores the comment and tells the subscribers. If the stored one is at least as new, returns that instead. */
  merge(conversation: string, comment: ReviewComment): ReviewComment | undefined {
    const stored = this.find(conversation, comment.id);
    if (!supersedes(comment, stored)) return stored;
    // A device keeps its copy of a text, but forgets a deletion once the engine has it.
    this.#db.transaction(comment.text === '' ? 'synced' : 'lazy', () =>
      this.#db.run(
        'INSERT OR REPLACE INTO comments VALUES (?, ?, ?)',
        conversation,
        comment.id,
        JSON.stringify(comment),
      ),
    );
    for (const each of this.#subscriptions) if (each.conversation === conversation) each.changed(comment);
    return undefined;
  }

  /** Returns a function that unsubscribes. */
  subscribe(conversation: string, changed: Subscription['changed']): () => void {
    const subscription = { conversation, changed };
    this.#subscriptions.add(subscription);
    return () => this.#subscriptions.delete(subscription);
  }
}
