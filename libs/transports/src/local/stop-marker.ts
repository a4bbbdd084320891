// The marker file that `belay engine stop` leaves. While it exists, open windows do not restart the engine.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf, type Home } from '@belay/home';

/** `forced` means that the engine was killed by a signal, so its running turns are still open in the store. */
export type StopKind = 'clean' | 'forced';

export const stopMarkerPath = (home: Home): string => home.run('stopped');

export function leaveStopMark(home: Home, kind: StopKind): void {
  writeFileSync(stopMarkerPath(home), kind === 'forced' ? kind : '', { mode: 0o600 });
}

/** Deletes the marker, and returns how the engine was stopped. */
export function takeStopMark(home: Home): StopKind | undefined {
  try {
    const kind = readFileSync(stopMarkerPath(home), 'utf8') === 'forced' ? 'forced' : 'clean';
    rmSync(stopMarkerPath(home), { force: true });
    return kind;
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}
