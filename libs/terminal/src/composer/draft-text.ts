// A draft as the editor holds it: a list of the units that the cursor steps over.
import { graphemesOf } from '../rows/width.ts';

/** A paste that exceeds either limit is folded. */
const MAX_PASTED_LINES = 10;
const MAX_PASTED_LENGTH = 1_000;

/** A long paste, which is shown as its label. */
interface Fold {
  readonly text: string;
  readonly label: string;
}

/** A grapheme, or a folded paste. */
export type Unit = string | Fold;

export const textOfUnits = (units: readonly Unit[]): string =>
  units.map((unit) => (typeof unit === 'string' ? unit : unit.text)).join('');

export function foldIfLong(text: string, number: number): Fold | undefined {
  const lines = text.split('\n').length;
  if (lines <= MAX_PASTED_LINES && text.length <= MAX_PASTED_LENGTH) return undefined;
  return { text, label: `[paste #${number} ${lines > MAX_PASTED_LINES ? `+${lines} lines` : `${text.length} chars`}]` };
}

/** Appends units. An accent or a joiner that is typed by itself becomes part of the grapheme before it. */
export function appendUnits(units: readonly Unit[], added: readonly Unit[]): Unit[] {
  const [last, first] = [units.at(-1), added[0]];
  if (typeof last !== 'string' || typeof first !== 'string') return [...units, ...added];
  return [...units.slice(0, -1), ...graphemesOf(last + first), ...added.slice(1)];
}

/** The start (-1) or the end (1) of the line that `from` is in. */
export function findLineEdge(units: readonly Unit[], from: number, step: -1 | 1): number {
  return skip(units, from, step, (unit) => unit !== '\n');
}

/** Passes over spaces, and then over one word, one run of punctuation, one fold or one line break. */
export function findWordEdge(units: readonly Unit[], from: number, step: -1 | 1): number {
  const start = skip(units, from, step, (unit) => unit === ' ' || unit === '\t');
  const first = units[step < 0 ? start - 1 : start];
  if (first === undefined || (first === '\n' && start !== from)) return start;
  if (typeof first !== 'string' || first === '\n') return start + step;
  const isLetter = (unit: string): boolean => /^[\p{L}\p{N}_]/u.test(unit);
  const isAlike = (unit: Unit): boolean =>
    typeof unit === 'string' && unit.trim() !== '' && isLetter(unit) === isLetter(first);
  const end = skip(units, start + step, step, isAlike);
  if (!isLetter(first)) return end;
  // A run of Chinese or Thai letters holds many words.
  const run = textOfUnits(units.slice(Math.min(start, end), Math.max(start, end)));
  const word = [...new Intl.Segmenter(undefined, { granularity: 'word' }).segment(run)].at(step < 0 ? -1 : 0);
  return start + step * [...graphemesOf(word?.segment ?? run)].length;
}

function skip(units: readonly Unit[], from: number, step: -1 | 1, matches: (unit: Unit) => boolean): number {
  for (let at = from; ; at += step) {
    const unit = units[step < 0 ? at - 1 : at];
    if (unit === undefined || !matches(unit)) return at;
  }
}
