// One far file: a look at it if it is text or a picture, and a way to save it.
import { type FarFiles, sizeOf } from '@belay/client';
import type { Found } from '@belay/wire';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { Refused, useAttempt } from '../attempt.tsx';
import { download } from '../device/desk.ts';
import { Code } from '../text/code.tsx';
import { baseName } from '../text/paths.tsx';
import { fetchFile } from './fetch.ts';
import { useLoaded } from './loaded.ts';

const TEXT_BYTES = 256 * 1024;
const IMAGE_BYTES = 20 * 1024 * 1024;
/** An SVG is shown as its text, since as a document it could hold a script. */
const IMAGES = ['png', 'jpg', 'jpeg', 'gif', 'webp', 'avif', 'bmp', 'ico'];

type Look = { readonly image: string } | { readonly text: string } | 'none';

export function Preview({ far, found }: { readonly far: FarFiles; readonly found: Found }): VNode {
  const { path, size } = found;
  const name = baseName(path);
  const extension = name.split('.').at(-1)?.toLowerCase() ?? '';
  const { value: look, sentence } = useLoaded((signal) => lookAt(far, found, extension, signal), []);
  const { busy, refusal, attempt } = useAttempt();
  const [percent, setPercent] = useState(0);
  const [over] = useState(() => new AbortController());
  useEffect(() => () => over.abort(), []);
  const progress = (bytes: number): void => setPercent(Math.floor((100 * bytes) / size));
  const save = async (): Promise<void> =>
    download([await fetchFile(far, path, { signal: over.signal, progress })], name);
  return (
    <>
      <div class="facts">
        <small>{sizeOf(size)}</small>
        <button type="button" class="button primary" aria-busy={busy} onClick={() => attempt(save)}>
          {busy ? `${percent}%` : 'Download'}
        </button>
      </div>
      {refusal ?? (sentence && <Refused sentence={sentence} />)}
      {look === 'none' && <p class="fine">There is no preview of this kind of file.</p>}
      {typeof look === 'object' && 'image' in look && <img src={look.image} alt={name} />}
      {size === 0 && <p class="fine">This file is empty.</p>}
      {size > 0 && typeof look === 'object' && 'text' in look && (
        <>
          <Code text={look.text} language={extension} />
          {size > TEXT_BYTES && <p class="fine">This is the first {sizeOf(TEXT_BYTES)}.</p>}
        </>
      )}
    </>
  );
}

async function lookAt(far: FarFiles, { path, size }: Found, extension: string, signal: AbortSignal): Promise<Look> {
  if (IMAGES.includes(extension) && size > 0 && size <= IMAGE_BYTES) {
    // A browser tells one kind of picture from another by its bytes.
    const image = URL.createObjectURL(new Blob([await fetchFile(far, path, { signal })], { type: 'image/png' }));
    signal.addEventListener('abort', () => URL.revokeObjectURL(image));
    return { image };
  }
  const text = await (await fetchFile(far, path, { signal, most: TEXT_BYTES })).text();
  return text.includes('\0') ? 'none' : { text };
}
