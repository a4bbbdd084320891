// Makes a link of a path once the engine has confirmed that there is such a file.
import { findPaths, type Surface, sanitizeLine } from '@belay/client';
import { nameOf } from '@belay/conversation';
import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';

/** Undefined while offline, and for text that is still growing. A new function makes every path be resolved again. */
export const ResolvePathsContext = createContext<Surface['resolvePaths'] | undefined>(undefined);

interface PathLinkProps {
  readonly path: string | undefined;
  readonly children: ComponentChildren;
}

export function PathLink({ path, children }: PathLinkProps): ComponentChildren {
  const resolvePaths = useContext(ResolvePathsContext);
  const [found, setFound] = useState<{ readonly path: string; readonly address: string }>();
  const address = found?.path === path ? found?.address : undefined;
  useEffect(() => {
    if (!path || address) return;
    void resolvePaths?.([path]).then((urls) => {
      const address = urls.get(path);
      if (address) setFound({ path, address });
    });
  }, [resolvePaths, path]);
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
