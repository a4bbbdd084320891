// The page that lists a folder, with a filter and paging.
import { posix } from 'node:path';
import { formatSize, type Listing } from '@belay/client';
import type { FolderRow } from '@belay/wire';
import { html } from 'hono/html';
import { imageMimeType } from '../remote/file-kind.ts';
import { createTimeFormatter, displayName, folderUrl, type Html, renderNavigation, routeUrl } from './layout.ts';

export function renderFolderPage(
  { path, places: roots, rows, total, before, next }: Listing,
  match: string | undefined,
): Html {
  const formatTime = createTimeFormatter();
  const renderRow = ({ name, kind, size, modified }: FolderRow): Html => {
    const entry = posix.join(path, name);
    const address = kind === 'folder' ? folderUrl(entry) : routeUrl('', { path: entry });
    const icon = kind === 'file' && imageMimeType(name) ? 'image' : kind;
    return html`<li><a href="${address}"><i class="${icon}" title="${kind}"></i><b>${displayName(name)}</b>
      <span>${size !== undefined && formatSize(size)}</span>${modified !== undefined && formatTime(modified)}</a>`;
  };
  const attachments = path === roots[1];
  const emptyText = attachments
    ? 'Nothing is attached yet. Drop a file anywhere on this page.'
    : 'This folder is empty.';
  const empty = html`<p class="empty">${match ? 'No name in this folder matches the filter.' : emptyText}</p>`;
  const [first, last, all] = [before + 1, before + rows.length, total].map((count) => count.toLocaleString('en'));
  const count = rows.length < total ? `${first}–${last} of ${all}` : `${all} ${total === 1 ? 'item' : 'items'}`;
  const pages = html`${before > 0 && html`<a class="button" href="${folderUrl(path, { match })}">First page</a>`}
    ${next && html`<a class="button" rel="next" href="${folderUrl(path, { match, after: next })}">Next page</a>`}`;
  return html`<main${attachments && html` data-attachments`}>${renderNavigation(path, roots)}
    <section>
      <form class="bar" action="./">
        <input type="hidden" name="path" value="${posix.join(path, '/')}">
        <input type="search" name="match" value="${match}" placeholder="Filter by name" aria-label="Filter by name">
        <span>${count}</span>
      </form>
      ${rows.length > 0 ? html`<ul class="rows">${rows.map(renderRow)}</ul>` : empty}
    </section>
    <footer>${pages}</footer></main>`;
}
