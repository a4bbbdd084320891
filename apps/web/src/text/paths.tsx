// Makes a link of a path once the engine has confirmed that there is such a file.
import { findPaths, type PathUrls, type Surface, sanitizeLine } from '@belay/client';
import { nameOf } from '@belay/conversation';
import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';

/** Batches the paths of one render into a single request. */
export class PathBatcher {
  readonly #surface: Surface;
  #batch: { readonly paths: Set<string>; readonly answer: Promise<PathUrls> } | undefined;

  constructor(surface: Surface) {
    this.#surface = surface;
  }

  async addressOf(path: string): Promise<string | undefined> {
    this.#batch ??= { paths: new Set(), answer: Promise.resolve().then(() => this.#ask()) };
    this.#batch.paths.add(path);
    return (await this.#batch.answer).get(path);
  }

  #ask(): Promise<PathUrls> {
    const paths = [...(this.#batch?.paths ?? [])];
    this.#batch = undefined;
    return this.#surface.resolvePaths(paths);
  }
}

/** Undefined while offline, and for text that is still growing. */
export const PathBatcherContext = createContext<PathBatcher | undefined>(undefined);

interface PathLinkProps {
  readonly path: string | undefined;
  readonly children: ComponentChildren;
}

export function PathLink({ path, children }: PathLinkProps): ComponentChildren {
  const paths = useContext(PathBatcherContext);
  const [found, setFound] = useState<{ readonly path: string; readonly address: string }>();
  const address = found?.path === path ? found?.address : undefined;
  useEffect(() => {
    if (path && !address) void paths?.addressOf(path).then((address) => address && setFound({ path, address }));
  }, [paths, path]);
  if (!address) return children;
  return (
    <a class="path" href={address}>
      {children}
    </a>
  );
}

export function withPaths(text: string): ComponentChildren {
  const parts: ComponentChildren[] = [];
  let done = 0;
  for (const { start, end, path } of findPaths(text)) {
    parts.push(text.slice(done, start), <PathLink path={path}>{text.slice(start, end)}</PathLink>);
    done = end;
  }
  return [...parts, text.slice(done)];
}

export const baseName = (path: string): string => sanitizeLine(nameOf({ path }));
