// A clip's text: its preview, or all of it once that is wanted and has come.
import type { Clip, Surface } from '@belay/client';
import { useEffect, useState } from 'preact/hooks';

export function useWhole(surface: Surface, clip: Clip | undefined, wanted: boolean): string {
  const [whole, setWhole] = useState<string>();
  useEffect(() => {
    if (wanted && clip?.whole) void surface.expand(clip).then(setWhole);
  }, [wanted, clip?.whole?.hash]);
  return (wanted ? whole : undefined) ?? clip?.text ?? '';
}
