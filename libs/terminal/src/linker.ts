// A written row never changes, so one that may name a path waits here, among the live rows, until the engine has said.
import type { Addresses, Surface } from '@belay/client';
import type { Row, Span } from './row.ts';

interface Batch {
  rows: readonly Row[];
  answered: boolean;
}

export class Linker {
  readonly #surface: Surface;
  readonly #changed: () => void;
  readonly #batches: Batch[] = [];

  constructor(surface: Surface, changed: () => void) {
    this.#surface = surface;
    this.#changed = changed;
  }

  /** Takes newly finished rows. Returns those that can be written now, and the last `height` of those that wait. */
  pass(rows: readonly Row[], height: number): { ready: Row[]; waiting: Row[] } {
    const first = rows.findIndex((row) => row.some(({ paths }) => paths));
    const plain = first < 0 ? rows : rows.slice(0, first);
    if (plain.length > 0) this.#batches.push({ rows: plain, answered: true });
    if (first >= 0) this.#ask(rows.slice(first));
    const unanswered = this.#batches.findIndex(({ answered }) => !answered);
    const ready = this.#batches.splice(0, unanswered < 0 ? this.#batches.length : unanswered);
    return {
      ready: ready.flatMap((batch) => batch.rows),
      waiting: this.#batches.flatMap((batch) => batch.rows.slice(-height)).slice(-height),
    };
  }

  #ask(rows: readonly Row[]): void {
    const batch: Batch = { rows, answered: false };
    const paths = new Set(rows.flat().flatMap((part) => part.paths ?? []));
    this.#batches.push(batch);
    void this.#surface.links([...paths]).then((addresses) => {
      batch.rows = rows.map((row) => row.map((part) => linked(part, addresses)));
      batch.answered = true;
      this.#changed();
    });
  }
}

function linked(part: Span, addresses: Addresses): Span {
  const address = part.paths?.map((path) => addresses.get(path)).find(Boolean);
  return address && !part.link ? { ...part, link: new URL(address) } : part;
}
