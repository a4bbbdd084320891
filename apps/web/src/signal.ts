// The way that things outside the components tell them to draw again.
import { useLayoutEffect, useReducer } from 'preact/hooks';

export interface Source {
  subscribe(listener: () => void): () => void;
}

export class Signal implements Source {
  readonly #listeners = new Set<() => void>();

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  protected changed(): void {
    for (const listener of this.#listeners) listener();
  }
}

export function useRedraw(): () => void {
  const [, count] = useReducer<number, undefined>((times) => times + 1, 0);
  return () => count(undefined);
}

export function useChanges(source: Source): void {
  const redraw = useRedraw();
  useLayoutEffect(() => {
    // It may have changed between the drawing and now.
    redraw();
    return source.subscribe(redraw);
  }, [source]);
}

/** The time, drawn again at each step. */
export function useNow(step: number): number {
  const redraw = useRedraw();
  useLayoutEffect(() => {
    const timer = setInterval(redraw, step);
    return () => clearInterval(timer);
  }, [step]);
  return Date.now();
}
