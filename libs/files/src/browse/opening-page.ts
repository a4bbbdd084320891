// The parts of the page that is streamed while a file is being opened. CSS shows only the latest part.
import { posix } from 'node:path';
import { sanitizeLine, sizeOf } from '@belay/client';
import { html } from 'hono/html';
import { displayName, type Html } from './layout.ts';

export const renderOpening = (path: string): Html =>
  html`<main class="card steps"><h1>${displayName(posix.basename(path))}</h1><div><p>Fetching…</p></div>`;

export const renderProgress = (arrived: number, size: number): Html =>
  html`<div><p>${sizeOf(arrived)} of ${sizeOf(size)}</p><progress value="${arrived}" max="${size}"></progress></div>`;

export const renderOutcome = (sentence: string, onward: string, tone: 'done' | 'refused'): Html =>
  html`<div><p class="${tone}" role="status">${sanitizeLine(sentence)}</p>
    <a class="button" href="./${onward}">${tone === 'done' ? 'Preview it here' : 'Browse the workspace'}</a>
    </div></main>`;
