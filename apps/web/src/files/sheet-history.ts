// Tracks the files sheet's entries in the browser's history. Back steps through them, and closing the sheet skips them
// all.
import { formatRoute, parseRoute, type Route } from '../route.ts';

/** A browser limits its history, and ignores a jump to an entry that it has dropped. */
const MAX_DEPTH = 30;

/** How many entries lie between this one and the conversation without the sheet. */
const depth = (): number => history.state?.depth ?? 0;

export function trackSheetHistory(): void {
  let last: { readonly under: string; readonly depth: number } | undefined;
  const mark = (): void => {
    const route = parseRoute(location.hash);
    const under = formatRoute({ ...route, file: undefined });
    if (route.file !== undefined && depth() === 0) {
      if (last?.under === under && last.depth < MAX_DEPTH) history.replaceState({ depth: last.depth + 1 }, '');
      else startSheetHistory(under, route);
    }
    last = { under, depth: depth() };
  };
  addEventListener('hashchange', ({ newURL }) => {
    // If the page has moved again before this event, the previous entry is not the one that was last seen.
    if (newURL !== location.href) last = undefined;
    mark();
  });
  mark();
}

/**
 * Inserts an entry for the conversation under a sheet that was opened by its URL, so that there is one to go back to.
 */
function startSheetHistory(under: string, route: Route): void {
  history.replaceState(null, '', under);
  history.pushState({ depth: 1 }, '', formatRoute(route));
}

export function leaveSheetHistory(): void {
  const steps = depth();
  if (steps === 0) return;
  // Going back is asynchronous, so the depth is cleared to stop a second click from going back again.
  history.replaceState(null, '');
  history.go(-steps);
}
