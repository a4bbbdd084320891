// Applies and captures Yjs updates. Yjs alone half applies a truncated update, and silently defers one that depends on
// a missing update. Here both are errors.
import * as Y from 'yjs';

const MAX_CLOCK = 2 ** 32;

/** Throws before changing the document if the update is malformed, and afterwards if it depends on a missing update. */
export function applyWhole(doc: Y.Doc, update: Uint8Array, origin?: unknown): void {
  const { structs, ds } = Y.decodeUpdate(update);
  const deleted = [...ds.clients.values()].flat();
  const runs = [...structs.map(({ id, length }) => ({ clock: id.clock, len: length })), ...deleted];
  // Yjs accepts such runs, but then throws on a later change next to one.
  if (runs.some(({ clock, len }) => len === 0 || clock + len > MAX_CLOCK)) throw new Error('an impossible update');
  Y.applyUpdate(doc, update, origin);
  assertNothingPending(doc);
}

export function assertNothingPending(doc: Y.Doc): void {
  if (doc.store.pendingStructs || doc.store.pendingDs) throw new Error('an update that follows a missing one');
}

/** Runs `change` as one transaction, and returns the resulting update if anything changed. */
export function capture(doc: Y.Doc, change: (transaction: Y.Transaction) => void): Uint8Array | undefined {
  let captured: Uint8Array | undefined;
  const keep = (update: Uint8Array): void => {
    captured = update;
  };
  doc.on('update', keep);
  try {
    doc.transact(change);
  } finally {
    doc.off('update', keep);
  }
  return captured;
}

/** Whether `doc` has everything that a replica with this state vector has. */
export function covers(doc: Y.Doc, vector: Uint8Array): boolean {
  return [...Y.decodeStateVector(vector)].every(([client, clock]) => clock <= Y.getState(doc.store, client));
}
