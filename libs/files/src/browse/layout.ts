// The parts that all browse pages share: the content security policy, the header and the navigation.
import { hash } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { posix } from 'node:path';
import { sanitizeLine, showInvisibles } from '@belay/client';
import { MAX_FILE_BYTES } from '@belay/conversation';
import { fileRefusals } from '@belay/wire';
import { html, raw } from 'hono/html';
import { STYLE } from './style.ts';
import { acceptUploads } from './upload-script.ts';

/** Values in an `html` template are escaped, so remote names and content cannot inject markup (S5). */
export type Html = ReturnType<typeof html>;

const SCRIPT = `(${acceptUploads})(${MAX_FILE_BYTES}, ${JSON.stringify(fileRefusals.tooLarge('This').message)})`;
const cspHash = (text: string): string => `'sha256-${hash('sha256', text, 'base64')}'`;
const POLICY = [
  "default-src 'none'",
  `script-src ${cspHash(SCRIPT)}`,
  `style-src ${cspHash(STYLE)}`,
  "img-src 'self' data:",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ');

/** Builds a URL relative to the server's base URL. */
export function routeUrl(route: '' | 'open' | 'bytes', query: Readonly<Record<string, string | undefined>>): string {
  const given = Object.entries(query).filter((pair): pair is [string, string] => !!pair[1]);
  return `${route}?${new URLSearchParams(given)}`.replaceAll('%2F', '/');
}

/** Sends the response headers, and returns the HTML that precedes the page's own content. */
export async function beginPage(response: ServerResponse, machine: string, title: string): Promise<string> {
  response.writeHead(200, { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': POLICY });
  return String(
    await html`<!doctype html><html lang="en"><meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${sanitizeLine(title || '/')} · ${machine}</title><link rel="icon" href="data:,">
      <style>${raw(STYLE)}</style>
      <header>
        <a class="brand" href="./"><b>belay</b> <span>${machine}</span></a>
        <label class="button"><i class="up"></i>Upload<input type="file" multiple></label>
      </header>
      <div class="drop"><p><b>Drop to upload</b> Files go to this conversation's attachments. No message is sent.</div>
      <ul class="uploads" aria-live="polite"></ul>
      <script>${raw(SCRIPT)}</script>`,
  );
}

/** Makes hidden characters visible, so that a name cannot imitate another or reorder its row. */
export const displayName = (name: string): string => showInvisibles(name).replace(/[\t\n]/g, '␣');

/** Renders a tab for each of the conversation's root folders, and breadcrumbs from the root that contains `path`. */
export function renderNavigation(path: string, roots: readonly string[]): Html {
  const containing = roots.filter(
    (folder) => !posix.relative(folder, path).startsWith('../') && posix.relative(folder, path) !== '..',
  );
  const currentRoot = containing.toSorted((a, b) => b.length - a.length)[0] ?? path;
  const tabs = roots.map((folder, index) => {
    const label = ['Workspace', 'Attachments'][index] ?? displayName(posix.basename(folder));
    return html`<a href="${folderUrl(folder)}" aria-current="${String(folder === currentRoot)}">${label}</a>`;
  });
  const crumbs = [html`<h1>${displayName(posix.basename(path) || '/')}</h1>`];
  for (let folder = path; folder !== currentRoot; ) {
    folder = posix.dirname(folder);
    crumbs.unshift(html`<a href="${folderUrl(folder)}">${displayName(posix.basename(folder) || '/')}</a>`);
  }
  return html`<nav class="places" aria-label="Places">${tabs}</nav>
    <nav class="crumbs" aria-label="Breadcrumbs" title="${sanitizeLine(path)}">${crumbs}</nav>`;
}

export const folderUrl = (path: string, more: Readonly<Record<string, string | undefined>> = {}): string =>
  routeUrl('', { path: posix.join(path, '/'), ...more });

export const renderError = (message: string): Html =>
  html`<main class="card"><p class="refused" role="alert">${sanitizeLine(message)}</p>
    <a class="button" href="./">Back to the workspace</a></main>`;

/** Returns a function that formats times in this device's locale and time zone. */
export function createTimeFormatter(): (at: number) => Html {
  const year = new Date().getFullYear();
  const day = { day: 'numeric', month: 'short' } as const;
  const recent = new Intl.DateTimeFormat(undefined, { ...day, hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
  const old = new Intl.DateTimeFormat(undefined, { ...day, year: 'numeric' });
  return (at) => {
    const date = new Date(at);
    if (Number.isNaN(date.getTime())) return html``;
    const format = date.getFullYear() === year ? recent : old;
    return html`<time datetime="${date.toISOString()}">${format.format(date)}</time>`;
  };
}
