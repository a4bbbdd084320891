// The parts of the page that is streamed while a file is being opened. CSS shows only the latest part.
import { posix } from 'node:path';
import { formatSize, sanitizeLine } from '@belay/client';
import { html } from 'hono/html';
import { displayName, type Html } from './layout.ts';

export const renderOpening = (path: string): Html =>
  html`<main class="card steps"><h1>${displayName(posix.basename(path))}</h1><div><p>Fetching…</p></div>`;

export const renderProgress = (received: number, size: number): Html =>
  html`<div><p>${formatSize(received)} of ${formatSize(size)}</p><progress value="${received}" max="${size}"></progress></div>`;

export const renderOutcome = (message: string, nextUrl: string, result: 'done' | 'refused'): Html =>
  html`<div><p class="${result}" role="status">${sanitizeLine(message)}</p>
    <a class="button" href="./${nextUrl}">${result === 'done' ? 'Preview it here' : 'Browse the workspace'}</a>
    </div></main>`;
