// Ranks paths against a few typed letters, which must all appear in order.

const BOUNDARIES = '/-_. ';
/** Ways of matching, worst first. Any path that matches in a better way beats all that match in a worse. */
const [SCATTERED, SCATTERED_IN_NAME, WHOLE, WHOLE_IN_NAME, STARTS_NAME, STARTS_PATH] = [0, 1e4, 2e4, 3e4, 4e4, 5e4];
const GAP_COST = 30;
const MID_WORD_COST = 60;

export class FuzzyPaths {
  readonly #paths: readonly string[];
  readonly #folded: readonly string[];

  /** A folder's path ends in a slash. */
  constructor(paths: readonly string[]) {
    this.#paths = paths;
    this.#folded = paths.map(fold);
  }

  /** Best first. With nothing typed, or a folder and its slash, that is what the folder holds. */
  best(typed: string, most: number): string[] {
    const query = fold(typed.replace(/^\.\//, ''));
    const best: { readonly score: number; readonly path: string }[] = [];
    for (let index = 0; index < this.#paths.length; index++) {
      const score = scoreOf(this.#folded[index] ?? '', query);
      if (score === undefined || score < (best[most - 1]?.score ?? Number.NEGATIVE_INFINITY)) continue;
      const path = this.#paths[index] ?? '';
      const place = best.findLastIndex((each) => each.score > score || (each.score === score && each.path < path));
      best.splice(place + 1, 0, { score, path });
      best.length = Math.min(best.length, most);
    }
    return best.map(({ path }) => path);
  }
}

/** macOS may spell an accent as two code points, and a keyboard types one. */
const fold = (text: string): string => text.normalize().toLowerCase();

function scoreOf(path: string, query: string): number | undefined {
  const scattered = costOf(path, query, 0);
  if (scattered === undefined || (path === query && path.endsWith('/'))) return undefined;
  const name = path.lastIndexOf('/', path.length - 2) + 1;
  if (path.startsWith(query) && name <= query.length) {
    return STARTS_PATH - (name === query.length ? Number(path[name] === '.') : path.length);
  }
  if (query === '') return undefined;
  const at = path.indexOf(query, name);
  if (at >= 0) return (at === name ? STARTS_NAME : WHOLE_IN_NAME) - 4 * (path.length - name) - path.length;
  if (path.includes(query)) return WHOLE - path.length;
  const inName = costOf(path, query, name);
  return (inName === undefined ? SCATTERED - scattered : SCATTERED_IN_NAME - inName) - path.length;
}

/** Of finding the letters in order, from `start` on. Runs and the starts of words are cheap. */
function costOf(path: string, query: string, start: number): number | undefined {
  let cost = 0;
  for (let letter = 0, next = start; letter < query.length; letter++) {
    const at = path.indexOf(query.charAt(letter), next);
    if (at < 0) return undefined;
    if (at > next) cost += BOUNDARIES.includes(path.charAt(at - 1)) ? GAP_COST : MID_WORD_COST;
    next = at + 1;
  }
  return cost;
}
