// The file that says `belay engine stop` had the last word. While it exists, no open window starts the engine again.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf, type Home } from '@belay/home';

/** `forced`: the engine was ended by a signal, so its running turns are still open in the store. */
export type StopKind = 'clean' | 'forced';

export const stopMark = (home: Home): string => home.run('stopped');

export function leaveStopMark(home: Home, kind: StopKind): void {
  writeFileSync(stopMark(home), kind === 'forced' ? kind : '', { mode: 0o600 });
}

/** Removes the mark, and returns what it said. */
export function takeStopMark(home: Home): StopKind | undefined {
  try {
    const kind = readFileSync(stopMark(home), 'utf8') === 'forced' ? 'forced' : 'clean';
    rmSync(stopMark(home), { force: true });
    return kind;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
