// Finds which paths can be hidden, when hiding all of them keeps the sandbox from starting.

/** Enough to find one bad path among thousands. Each try starts a process. */
const MAX_TRIES = 32;

/** Takes the groups in order, each with its own tries, so that no group can displace an earlier one. */
export async function keepWorking(
  groups: readonly (readonly string[])[],
  works: (paths: readonly string[]) => Promise<boolean>,
): Promise<string[]> {
  let kept: string[] = [];
  for (const group of groups) {
    const known = new Set(kept);
    const pending = [group.filter((path) => !known.has(path))];
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const part = pending.pop();
      if (!part?.length) break;
      const half = Math.ceil(part.length / 2);
      if (await works([...kept, ...part])) kept = [...kept, ...part];
      else if (part.length > 1) pending.push(part.slice(half), part.slice(0, half));
    }
  }
  return kept;
}
