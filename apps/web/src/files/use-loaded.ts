// A hook that loads a value for a component, and aborts the load when the component unmounts or its inputs change.
import { messageOf } from '@belay/wire';
import { useEffect, useState } from 'preact/hooks';

interface Loaded<T> {
  readonly value?: T;
  readonly sentence?: string;
}

export function useLoaded<T>(load: (signal: AbortSignal) => Promise<T>, inputs: readonly unknown[]): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useEffect(() => {
    const controller = new AbortController();
    const settle = (outcome: Loaded<T>): void => void (controller.signal.aborted || setLoaded(outcome));
    load(controller.signal).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ sentence: messageOf(error) }),
    );
    return () => controller.abort();
  }, inputs);
  return loaded;
}
