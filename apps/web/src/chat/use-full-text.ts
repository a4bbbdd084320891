// A hook that returns a clip's preview, or its full text once that is wanted and has arrived.
import type { Clip, Surface } from '@belay/client';
import { useEffect, useState } from 'preact/hooks';

export function useFullText(surface: Surface, clip: Clip | undefined, wanted: boolean): string {
  const [whole, setWhole] = useState<string>();
  useEffect(() => {
    if (wanted && clip?.whole) void surface.expand(clip).then(setWhole);
  }, [wanted, clip?.whole?.hash]);
  return (wanted ? whole : undefined) ?? clip?.text ?? '';
}
