// The page for one file: its details, a preview, and buttons to open or download it.
import { formatSize, type Located, sanitize } from '@belay/client';
import { MAX_FILE_BYTES } from '@belay/conversation';
import { type Found, fileRefusals } from '@belay/wire';
import { html } from 'hono/html';
import { createTimeFormatter, type Html, renderNavigation, routeUrl } from './layout.ts';

export type Preview =
  | { readonly kind: 'image' | 'none' }
  /** `bytes` is the number of the file's bytes that the preview covers. */
  | { readonly kind: 'text'; readonly text: string; readonly bytes: number };

export function renderFilePage(found: Located, preview: Preview): Html {
  const { path, size, modified, places: roots } = found;
  const buttons =
    size <= MAX_FILE_BYTES &&
    html`<a class="button" href="${routeUrl('open', { path })}">Open</a>
      <a class="button primary" href="${routeUrl('bytes', { path })}" download>Download</a>`;
  return html`<main>${renderNavigation(path, roots)}
    <section>
      <div class="bar"><span class="facts">${formatSize(size)} · ${createTimeFormatter()(modified)}</span>${buttons}</div>
      ${!buttons && html`<p class="empty refused">${sanitize(fileRefusals.tooLarge(path).message)}</p>`}
      ${renderPreview(found, preview)}
    </section></main>`;
}

function renderPreview({ path, size }: Found, preview: Preview): Html {
  if (size === 0) return html`<p class="empty">This file is empty.</p>`;
  if (preview.kind === 'image') return html`<figure><img src="${routeUrl('bytes', { path })}" alt="Preview"></figure>`;
  if (preview.kind !== 'text') return html`<p class="empty">There is no preview of this kind of file.</p>`;
  const text = sanitize(preview.text).replace(/\n$/, '');
  const numbers = text.split('\n').map((_, index) => index + 1);
  return html`<div class="text"><pre aria-hidden="true">${numbers.join('\n')}</pre><pre><code>${text}</code></pre></div>
    ${preview.bytes < size && html`<p class="empty">This is the first ${formatSize(preview.bytes)}.</p>`}`;
}
