// The other machine's files, over the conversation: a folder's rows, or a look at one file.
import { ago, type FarFiles, type Located, sanitizeLine, sizeOf } from '@belay/client';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Refused } from '../attempt.tsx';
import { Icon } from '../icon.tsx';
import { Sheet } from '../sheet.tsx';
import { baseName } from '../text/paths.tsx';
import { useLoaded } from './loaded.ts';
import { Preview } from './preview.tsx';

interface FilesProps {
  readonly far: FarFiles;
  readonly path: string;
  address(path: string): string;
  close(): void;
}

export function Files({ far, path, address, close }: FilesProps): VNode {
  const { value: found, sentence } = useLoaded(() => far.find(path), [path]);
  return (
    <Sheet title={`Files on ${far.machine}`} wide onClose={close}>
      {sentence && <Refused sentence={sentence} />}
      {sentence && path !== '' && (
        <a class="button" href={address('')}>
          Browse the workspace
        </a>
      )}
      {!sentence && !found && <p class="fine">Asking {far.machine}…</p>}
      {found && <Way found={found} address={address} />}
      {found?.kind === 'folder' && <Folder key={found.path} far={far} path={found.path} address={address} />}
      {found?.kind === 'file' && <Preview key={found.path} far={far} found={found} />}
    </Sheet>
  );
}

/** The folders from the place that holds it down to itself, and the other places. */
function Way({ found: { path, places }, address }: Pick<FilesProps, 'address'> & { readonly found: Located }): VNode {
  const holds = (place: string): boolean => `${path}/`.startsWith(`${place.replace(/\/$/, '')}/`);
  const place = places.findLast(holds) ?? path;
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

function Folder({ far, path, address }: Omit<FilesProps, 'close'>): VNode {
  const [wanted, want] = useState<{ readonly match?: string; readonly after?: string }>({});
  const { value: listing, sentence } = useLoaded(() => far.list(path, wanted), [wanted]);
  return (
    <>
      <input
        type="search"
        aria-label="Filter"
        placeholder="Filter"
        onInput={({ currentTarget }) => want({ match: currentTarget.value })}
      />
      {sentence && <Refused sentence={sentence} />}
      {listing?.rows.length === 0 && <p class="fine">Nothing here.</p>}
      <ul class="rows">
        {listing?.rows.map(({ name, kind, size, modified }) => (
          <li key={name}>
            <a class="line" href={kind === 'other' ? undefined : address(`${path}/${name}`)}>
              <Icon name={kind === 'folder' ? 'folder' : 'file'} /> <span>{sanitizeLine(name)}</span>
              <small>
                {[size !== undefined && sizeOf(size), modified && ago(modified)].filter(Boolean).join(' · ')}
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
