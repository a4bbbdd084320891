// The files sheet's entries in the browser's history. Back steps through them, and closing it leaves them all.
import { hashOf, type Route, routeOf } from '../route.ts';

/** A browser keeps only so many entries, and ignores a step to one that it has dropped. */
const DEEPEST = 30;

/** How many entries lie between this one and the conversation without the sheet. */
const depth = (): number => history.state?.depth ?? 0;

export function markTrail(): void {
  let last: { readonly under: string; readonly depth: number } | undefined;
  const mark = (): void => {
    const route = routeOf(location.hash);
    const under = hashOf({ ...route, file: undefined });
    if (route.file !== undefined && depth() === 0) {
      if (last?.under === under && last.depth < DEEPEST) history.replaceState({ depth: last.depth + 1 }, '');
      else startTrail(under, route);
    }
    last = { under, depth: depth() };
  };
  addEventListener('hashchange', mark);
  mark();
}

/** For a sheet that was reached by its address, with no conversation behind it to go back to. */
function startTrail(under: string, route: Route): void {
  history.replaceState(null, '', under);
  history.pushState({ depth: 1 }, '', hashOf(route));
}

export function leaveTrail(): void {
  const steps = depth();
  if (steps === 0) return;
  // The step takes a moment, in which a second click must not take another.
  history.replaceState(null, '');
  history.go(-steps);
}
