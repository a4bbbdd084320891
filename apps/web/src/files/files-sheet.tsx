// The sheet that browses the other machine's files: a folder's listing, or a preview of one file.
import { ago, formatSize, type Located, type RemoteFiles, sanitizeLine } from '@belay/client';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { baseName } from '../text/paths.tsx';
import { Icon } from '../ui/icon.tsx';
import { Sheet } from '../ui/sheet.tsx';
import { ErrorMessage } from '../ui/use-action.tsx';
import { Preview } from './preview.tsx';
import { useLoaded } from './use-loaded.ts';

interface FilesSheetProps {
  readonly remoteFiles: RemoteFiles;
  readonly path: string;
  address(path: string): string;
  close(): void;
}

export function FilesSheet({ remoteFiles, path, address, close }: FilesSheetProps): VNode {
  const { value: found, sentence } = useLoaded(() => remoteFiles.find(path), [path]);
  return (
    <Sheet title={`Files on ${remoteFiles.machine}`} wide onClose={close}>
      {sentence && <ErrorMessage sentence={sentence} />}
      {sentence && path !== '' && (
        <a class="button" href={address('')}>
          Browse the workspace
        </a>
      )}
      {!sentence && !found && <p class="fine-print">Asking {remoteFiles.machine}…</p>}
      {found && <Breadcrumbs found={found} address={address} />}
      {found?.kind === 'folder' && (
        <Folder key={found.path} remoteFiles={remoteFiles} path={found.path} address={address} />
      )}
      {found?.kind === 'file' && <Preview key={found.path} remoteFiles={remoteFiles} found={found} />}
    </Sheet>
  );
}

/** Draws the browsable roots, and the breadcrumbs from the root that contains this path. */
function Breadcrumbs({
  found: { path, places },
  address,
}: Pick<FilesSheetProps, 'address'> & { readonly found: Located }): VNode {
  const contains = (place: string): boolean => `${path}/`.startsWith(`${place.replace(/\/$/, '')}/`);
  const place = places.findLast(contains) ?? path;
  const names = path.slice(place.length).split('/').filter(Boolean);
  const steps = [place, ...names.map((_, index) => [place, ...names.slice(0, index + 1)].join('/'))];
  const link = (to: string, current: boolean): VNode => (
    <a key={to} href={address(to)} aria-current={current}>
      {baseName(to)}
    </a>
  );
  return (
    <>
      <nav class="places" aria-label="Places">
        {places.map((each) => link(each, each === place))}
      </nav>
      {names.length > 0 && (
        <nav class="crumbs" aria-label="Path">
          {steps.map((step, index) => link(step, index === names.length))}
        </nav>
      )}
    </>
  );
}

function Folder({ remoteFiles, path, address }: Omit<FilesSheetProps, 'close'>): VNode {
  const [wanted, want] = useState<{ readonly match?: string; readonly after?: string }>({});
  const { value: listing, sentence } = useLoaded(() => remoteFiles.list(path, wanted), [wanted]);
  return (
    <>
      <input
        type="search"
        aria-label="Filter"
        placeholder="Filter"
        onInput={({ currentTarget }) => want({ match: currentTarget.value })}
      />
      {sentence && <ErrorMessage sentence={sentence} />}
      {listing?.rows.length === 0 && <p class="fine-print">Nothing here.</p>}
      <ul class="rows">
        {listing?.rows.map(({ name, kind, size, modified }) => (
          <li key={name}>
            <a class="line" href={kind === 'other' ? undefined : address(`${path}/${name}`)}>
              <Icon name={kind === 'folder' ? 'folder' : 'file'} /> <span>{sanitizeLine(name)}</span>
              <small>
                {[size !== undefined && formatSize(size), modified && ago(modified)].filter(Boolean).join(' · ')}
              </small>
            </a>
          </li>
        ))}
      </ul>
      {listing?.next && (
        <button type="button" class="button" onClick={() => want({ ...wanted, after: listing.next })}>
          Next rows, from {listing.before + listing.rows.length + 1} of {listing.total}
        </button>
      )}
    </>
  );
}
