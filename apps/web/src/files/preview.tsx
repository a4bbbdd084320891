// One remote file: a preview if it is text or a picture, and a download button.
import { formatSize, type RemoteFiles } from '@belay/client';
import type { Found } from '@belay/wire';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { download } from '../device/host-actions.ts';
import { Code } from '../text/code.tsx';
import { baseName } from '../text/paths.tsx';
import { ErrorMessage, useAction } from '../ui/use-action.tsx';
import { fetchFile } from './fetch-file.ts';
import { useLoaded } from './use-loaded.ts';

const TEXT_BYTES = 256 * 1024;
const IMAGE_BYTES = 20 * 1024 * 1024;
/** An SVG is shown as its text, since as a document it could hold a script. */
const IMAGES = ['png', 'jpg', 'jpeg', 'gif', 'webp', 'avif', 'bmp', 'ico'];

type PreviewContent = { readonly image: string } | { readonly text: string } | 'none';

export function Preview({ remoteFiles, found }: { readonly remoteFiles: RemoteFiles; readonly found: Found }): VNode {
  const { path, size } = found;
  const name = baseName(path);
  const extension = name.split('.').at(-1)?.toLowerCase() ?? '';
  const { value: content, sentence } = useLoaded((signal) => loadPreview(remoteFiles, found, extension, signal), []);
  const { busy, refusal, attempt } = useAction();
  const [percent, setPercent] = useState(0);
  const [controller] = useState(() => new AbortController());
  useEffect(() => () => controller.abort(), []);
  const progress = (bytes: number): void => setPercent(Math.floor((100 * bytes) / size));
  const save = async (): Promise<void> =>
    download([await fetchFile(remoteFiles, path, { signal: controller.signal, progress })], name);
  return (
    <>
      <div class="file-facts">
        <small>{formatSize(size)}</small>
        <button type="button" class="button primary" aria-busy={busy} onClick={() => attempt(save)}>
          {busy ? `${percent}%` : 'Download'}
        </button>
      </div>
      {refusal ?? (sentence && <ErrorMessage sentence={sentence} />)}
      {content === 'none' && <p class="fine-print">There is no preview of this kind of file.</p>}
      {typeof content === 'object' && 'image' in content && <img src={content.image} alt={name} />}
      {size === 0 && <p class="fine-print">This file is empty.</p>}
      {size > 0 && typeof content === 'object' && 'text' in content && (
        <>
          <Code text={content.text} language={extension} />
          {size > TEXT_BYTES && <p class="fine-print">This is the first {formatSize(TEXT_BYTES)}.</p>}
        </>
      )}
    </>
  );
}

async function loadPreview(
  remoteFiles: RemoteFiles,
  { path, size }: Found,
  extension: string,
  signal: AbortSignal,
): Promise<PreviewContent> {
  if (IMAGES.includes(extension) && size > 0 && size <= IMAGE_BYTES) {
    // Any image type will do, because a browser detects the real format from the bytes.
    const image = URL.createObjectURL(
      new Blob([await fetchFile(remoteFiles, path, { signal })], { type: 'image/png' }),
    );
    signal.addEventListener('abort', () => URL.revokeObjectURL(image));
    return { image };
  }
  const text = await (await fetchFile(remoteFiles, path, { signal, most: TEXT_BYTES })).text();
  return text.includes('\0') ? 'none' : { text };
}
