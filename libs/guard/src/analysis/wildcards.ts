// Matches `*` and `?` against a name. Unlike with a regular expression, no pattern can take exponential time.

export function matchesWildcards(pattern: string, name: string): boolean {
  let [inPattern, inName, star, resume] = [0, 0, -1, 0];
  while (inName < name.length) {
    if (pattern[inPattern] === '*') [star, resume] = [inPattern++, inName];
    else if (pattern[inPattern] === '?' || pattern[inPattern] === name[inName])
      [inPattern, inName] = [inPattern + 1, inName + 1];
    else if (star < 0) return false;
    else [inPattern, inName] = [star + 1, ++resume];
  }
  return /^\**$/.test(pattern.slice(inPattern));
}

export const matchesAnyName = (patterns: readonly string[], names: readonly string[]): boolean =>
  patterns.some((pattern) => names.some((name) => matchesWildcards(pattern, name)));
