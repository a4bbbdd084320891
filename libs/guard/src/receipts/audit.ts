// Verifies a sequence of receipts, one at a time, against the machine's key, the previous receipt and the signed head.
import { sha256 } from '../digest.ts';
import type { Log } from './log.ts';
import { type ChainPosition, HEAD_LOST, type Head, parseHead, type Receipt, readReceipt, START } from './receipt.ts';
import type { Signer } from './signer.ts';

export interface CheckedLine {
  /** Empty if the fault is that lines are missing. */
  readonly line: string;
  /** Undefined if the line is not a receipt. Trust it only if there is no fault. */
  readonly receipt?: Receipt | undefined;
  readonly fault?: string | undefined;
}

export type DecisionCounts = Record<Receipt['decision'], number>;

export interface AuditTotals extends DecisionCounts {
  total: number;
  invalid: number;
}

class Audit {
  readonly totals: AuditTotals = { total: 0, invalid: 0, allow: 0, ask: 0, deny: 0 };
  readonly #signer: Signer;
  /** The position before the first receipt. In an export, only the export's signed head can confirm it. */
  #after: ChainPosition | undefined;
  #last: ChainPosition | undefined;
  /** False after a line with a bad signature, so that the same fault is not also reported for the next line. */
  #lastWasSigned = true;

  constructor(signer: Signer, after?: ChainPosition) {
    this.#signer = signer;
    this.#after = after;
    this.#last = after;
  }

  check(line: string, head?: ChainPosition): CheckedLine {
    const receipt = readReceipt(line);
    const signed = receipt !== undefined && this.#signer.verify('receipt', line);
    this.#after ??= signed ? { seq: receipt.seq - 1, hash: receipt.prev } : START;
    const last = this.#last ?? this.#after;
    const position = { seq: signed ? receipt.seq : last.seq + 1, hash: sha256(line) };
    const fault = signed
      ? this.#findFault(receipt, last, position, head)
      : "it was edited, or not signed with this machine's key";
    this.#last = position;
    this.#lastWasSigned = signed;
    if (receipt && !fault) this.totals[receipt.decision]++;
    return this.#count({ line, receipt, fault });
  }

  /** Reports receipts that are missing from the start or the end. */
  *finish(signed: Head | undefined): Generator<CheckedLine> {
    const fault = (text: string): CheckedLine => this.#count({ line: '', fault: text });
    if (!signed) return yield fault('the signed head is missing or forged, so receipts may have been cut from the end');
    const { head, after } = signed;
    const last = this.#last ?? after ?? START;
    if (after && this.#after && this.#after.seq > after.seq)
      yield fault(`${describeRange(after.seq, this.#after.seq)} cut from the start`);
    if (last.seq < head.seq) yield fault(`${describeRange(last.seq, head.seq)} cut from the end`);
    else if (after && this.#lastWasSigned && last.hash !== head.hash)
      yield fault('the signed head belongs to other receipts');
  }

  /** The last line of an export: a signed record of where the export starts and ends. */
  signExportHead(): string {
    return this.#signer.sign('export', { head: this.#last ?? START, after: this.#after ?? START });
  }

  #findFault(
    { seq, prev }: Receipt,
    last: ChainPosition,
    position: ChainPosition,
    head: ChainPosition | undefined,
  ): string | undefined {
    if (prev === HEAD_LOST) return 'the signed head was missing when it was written, so some before it may be gone';
    if (seq > last.seq + 1) return `${describeRange(last.seq, seq - 1)} removed or moved from before it`;
    if (seq <= last.seq) return `it is out of order, after receipt ${last.seq}`;
    if (this.#lastWasSigned && prev !== last.hash)
      return 'the receipt before it is not the one that it was written after';
    return head?.seq === seq && head.hash !== position.hash
      ? 'it is not the one that the signed head names'
      : undefined;
  }

  #count(checked: CheckedLine): CheckedLine {
    this.totals.total++;
    if (checked.fault) this.totals.invalid++;
    return checked;
  }
}

const describeRange = (after: number, last: number): string =>
  last === after + 1 ? `receipt ${last} was` : `receipts ${after + 1} to ${last} were`;

export interface Replay {
  readonly audit: Audit;
  readonly checked: Iterable<CheckedLine> | AsyncIterable<CheckedLine>;
}

/** Verifies the receipts from the time `since` up to the current end of the log. */
export function replayLog(log: Log, since?: number): Replay {
  const { last, head } = log.snapshot();
  const after = since === undefined ? START : findLastBefore(log, since);
  const audit = new Audit(log.signer, after);
  function* checked(): Generator<CheckedLine> {
    for (const { line } of log.rows(after.seq, last)) yield audit.check(line, head);
    yield* audit.finish(head && { head });
  }
  return { audit, checked: checked() };
}

/** Finds the last receipt before `time`. It must be signed, or editing a receipt's time could hide that receipt. */
function findLastBefore(log: Log, time: number): ChainPosition {
  for (const { seq, line } of log.newestFirst()) {
    const receipt = readReceipt(line);
    if (receipt?.seq === seq && receipt.ended < time && log.signer.verify('receipt', line))
      return { seq, hash: sha256(line) };
  }
  return START;
}

export function replayExport(signer: Signer, lines: AsyncIterable<string>): Replay {
  const audit = new Audit(signer);
  async function* checked(): AsyncGenerator<CheckedLine> {
    let head: Head | undefined;
    for await (const text of lines) {
      const line = text.trim();
      if (!head && line.startsWith('{"head"') && signer.verify('export', line)) head = parseHead(line);
      else if (line) yield audit.check(line);
    }
    yield* audit.finish(head);
  }
  return { audit, checked: checked() };
}
