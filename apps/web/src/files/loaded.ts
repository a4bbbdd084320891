// Something fetched for a component, which is given up on when that goes or wants something else.
import { messageOf } from '@belay/wire';
import { useEffect, useState } from 'preact/hooks';

interface Loaded<T> {
  readonly value?: T;
  readonly sentence?: string;
}

export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>, inputs: readonly unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    const over = new AbortController();
    const settle = (outcome: Loaded<T>): void => void (over.signal.aborted || setLoaded(outcome));
    load(over.signal).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ sentence: messageOf(error) }),
    );
    return () => over.abort();
  }, inputs);
  return loaded;
}
