// Stores a new conversation that shares another's history, for a fork or a rewind.
import type { LivePage } from '@belay/conversation';
import type { Summary } from '@belay/wire';
import { describeCheckout } from '@belay/workspace';
import * as Y from 'yjs';
import type { ConversationStore } from '../store/conversation-store.ts';
import type { VisibleRows } from '../store/forks-and-removals.ts';
import type { Store } from '../store/store.ts';

/** Enough for any number of rewinds that a user would make, and still small beside the rest of a status. */
const MAX_ORIGINS = 100;

/** A conversation as it was at one moment. */
export interface ForkPoint {
  readonly parent: Summary;
  readonly page: LivePage;
  readonly rows: VisibleRows;
}

/** Drops from the page what stays with the parent. */
export function detachPage({ parent, page }: ForkPoint, workspace: string, at: number): void {
  const origins = [...(page.status.origins ?? []), { conversation: parent.id, at }].slice(-MAX_ORIGINS);
  page.set({
    queue: [],
    held: false,
    holds: undefined,
    questions: [],
    jobs: undefined,
    ports: undefined,
    moved: undefined,
    rewoundTo: undefined,
  });
  page.set({ lastTurn: undefined, lines: undefined, origins: workspace === parent.workspace ? origins : undefined });
}

/** `finish` runs in the same transaction. */
export function storeFork(
  store: Store,
  { id, workspace }: Pick<Summary, 'id' | 'workspace'>,
  { parent, page, rows }: ForkPoint,
  finish: (fork: ConversationStore) => void,
): Summary {
  const fork = store.conversation({ id, workspace });
  return fork.transaction('synced', () => {
    const summary = store.create(id, workspace);
    store.lineage.inherit(id, parent, rows);
    fork.setTitle(page.status.title ?? '');
    fork.updateSummary('idle', () => ({ checkout: describeCheckout(workspace) }));
    fork.addUpdate(Y.encodeStateAsUpdate(page.doc));
    finish(fork);
    return summary;
  });
}
