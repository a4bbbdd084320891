// Slows the redrawing of a growing text once each redraw is costly. One huge paragraph, list or table is lexed and laid
// out whole, so twenty redraws a second would leave the page no time for anything else.
import { useLayoutEffect, useRef } from 'preact/hooks';
import { useRedraw } from '../ui/use-changes.ts';

/** A shorter text is drawn at every change. */
const MIN_PACED_LENGTH = 20_000;
/** The rest after a redraw, as a multiple of the time that it took. */
const REST_FACTOR = 3;
const MAX_REST_MS = 3_000;

/** Returns the text to draw, which may be an earlier start of `text`. The latest always follows. */
export function usePaced(text: string): string {
  const redraw = useRedraw();
  const state = useRef({ shown: text, isResting: false }).current;
  if (!state.isResting || !text.startsWith(state.shown)) state.shown = text;
  const began = performance.now();
  useLayoutEffect(() => {
    if (state.shown.length < MIN_PACED_LENGTH) return;
    state.isResting = true;
    // Reading a size has the browser lay the text out now, so that this is timed too.
    void document.body.offsetHeight;
    const timer = setTimeout(
      () => {
        state.isResting = false;
        redraw();
      },
      Math.min(MAX_REST_MS, REST_FACTOR * (performance.now() - began)),
    );
    return () => {
      clearTimeout(timer);
      state.isResting = false;
    };
  }, [state.shown]);
  return state.shown;
}
