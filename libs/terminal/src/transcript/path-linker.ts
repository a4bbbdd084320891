// Turns file paths in finished rows into hyperlinks. A row in the scrollback cannot change, so a row that may name a
// path stays among the live rows until the engine has said whether the path exists.
import type { Surface } from '@belay/client';
import type { Row, Span } from '../rows/row.ts';

interface Batch {
  rows: readonly Row[];
  answered: boolean;
}

export class PathLinker {
  readonly #surface: Surface;
  readonly #changed: () => void;
  readonly #batches: Batch[] = [];
  /** Caches the engine's answers, so that a reply asks about each word once. */
  #known = new Map<string, string | undefined>();

  constructor(surface: Surface, changed: () => void) {
    this.#surface = surface;
    this.#changed = changed;
  }

  /** Clears the cache, since a tool may have created or removed any file. */
  clearCache(): void {
    this.#known = new Map();
  }

  /**
   * Takes newly finished rows. Returns those that can be written now, and the last `height` of those that must wait.
   */
  process(rows: readonly Row[], height: number): { ready: Row[]; waiting: Row[] } {
    if (rows.length > 0) this.#batches.push(this.#batchOf(rows));
    const unanswered = this.#batches.findIndex(({ answered }) => !answered);
    const ready = this.#batches.splice(0, unanswered < 0 ? this.#batches.length : unanswered);
    return {
      ready: ready.flatMap((batch) => batch.rows),
      waiting: this.#batches.flatMap((batch) => batch.rows.slice(-height)).slice(-height),
    };
  }

  #batchOf(rows: readonly Row[]): Batch {
    const known = this.#known;
    const link = (): Row[] => rows.map((row) => row.map((part) => linked(part, known)));
    const unknown = [...new Set(rows.flat().flatMap((part) => part.paths ?? []))].filter((path) => !known.has(path));
    if (unknown.length === 0) return { rows: link(), answered: true };
    const batch: Batch = { rows, answered: false };
    void this.#surface.resolvePaths(unknown).then((addresses) => {
      for (const path of unknown) known.set(path, addresses.get(path));
      batch.rows = link();
      batch.answered = true;
      this.#changed();
    });
    return batch;
  }
}

function linked(part: Span, known: ReadonlyMap<string, string | undefined>): Span {
  const address = part.paths?.map((path) => known.get(path)).find(Boolean);
  // A web link keeps its target, unless it is the link itself that has been resolved.
  const isTarget = !part.link || part.paths?.some((path) => path.includes('://') && known.get(path) === address);
  return address && isTarget ? { ...part, link: new URL(address) } : part;
}
