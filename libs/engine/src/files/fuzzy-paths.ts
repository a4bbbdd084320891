// Fuzzy search over paths. The typed letters must all appear in the path, in order.

const BOUNDARIES = '/-_. ';
/** Base scores for each kind of match, worst first. A better kind of match always outranks a worse one. */
const [SCATTERED, SCATTERED_IN_NAME, WHOLE, WHOLE_IN_NAME, STARTS_NAME, STARTS_PATH] = [0, 1e4, 2e4, 3e4, 4e4, 5e4];
const GAP_COST = 30;
const MID_WORD_COST = 60;

export class FuzzyPaths {
  readonly #paths: readonly string[];
  readonly #folded: readonly string[];

  /** A folder's path ends in a slash. */
  constructor(paths: readonly string[]) {
    this.#paths = paths;
    this.#folded = paths.map(foldCase);
  }

  /** Returns the best matches first. An empty query, or a folder with its slash, lists that folder's contents. */
  best(typed: string, limit: number): string[] {
    const query = foldCase(typed.replace(/^\.\//, ''));
    const best: { readonly score: number; readonly path: string }[] = [];
    for (let index = 0; index < this.#paths.length; index++) {
      const score = scorePath(this.#folded[index] ?? '', query);
      if (score === undefined || score < (best[limit - 1]?.score ?? Number.NEGATIVE_INFINITY)) continue;
      const path = this.#paths[index] ?? '';
      const position = best.findLastIndex((each) => each.score > score || (each.score === score && each.path < path));
      best.splice(position + 1, 0, { score, path });
      best.length = Math.min(best.length, limit);
    }
    return best.map(({ path }) => path);
  }
}

/** Normalizes Unicode too, because macOS may store an accented letter as two code points where a keyboard types one. */
const foldCase = (text: string): string => text.normalize().toLowerCase();

function scorePath(path: string, query: string): number | undefined {
  const scattered = gapCost(path, query, 0);
  if (scattered === undefined || (path === query && path.endsWith('/'))) return undefined;
  const name = path.lastIndexOf('/', path.length - 2) + 1;
  if (path.startsWith(query) && name <= query.length) {
    return STARTS_PATH - (name === query.length ? Number(path[name] === '.') : path.length);
  }
  if (query === '') return undefined;
  const at = path.indexOf(query, name);
  if (at >= 0) return (at === name ? STARTS_NAME : WHOLE_IN_NAME) - 4 * (path.length - name) - path.length;
  if (path.includes(query)) return WHOLE - path.length;
  const inName = gapCost(path, query, name);
  return (inName === undefined ? SCATTERED - scattered : SCATTERED_IN_NAME - inName) - path.length;
}

/** The penalty for finding the letters in order from `start` on. Adjacent letters and word starts cost least. */
function gapCost(path: string, query: string, start: number): number | undefined {
  let cost = 0;
  for (let letter = 0, next = start; letter < query.length; letter++) {
    const at = path.indexOf(query.charAt(letter), next);
    if (at < 0) return undefined;
    if (at > next) cost += BOUNDARIES.includes(path.charAt(at - 1)) ? GAP_COST : MID_WORD_COST;
    next = at + 1;
  }
  return cost;
}
